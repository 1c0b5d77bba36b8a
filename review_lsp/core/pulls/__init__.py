"""What is sent to a pull request, and where its diff takes comments."""
