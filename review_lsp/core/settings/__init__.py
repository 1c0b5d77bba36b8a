"""The shapes of configuration."""
