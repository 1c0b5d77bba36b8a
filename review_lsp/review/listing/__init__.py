"""What is left to review, and keeping that current."""
