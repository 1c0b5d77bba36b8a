"""What `sync` exchanges."""
