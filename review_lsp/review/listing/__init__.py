"""What is left to review."""
