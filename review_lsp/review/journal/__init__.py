"""Making changes so that they can be undone, even after a crash."""
