"""Versions of files, the hunks between them, and merging."""
