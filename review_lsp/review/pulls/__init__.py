"""A pull request's threads, in both directions."""
