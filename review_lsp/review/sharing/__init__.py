"""Carrying a review through a git remote."""
