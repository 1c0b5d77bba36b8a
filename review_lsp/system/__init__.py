"""What differs between Linux, macOS and Windows: finding programs, ending processes, and the user's folders."""
