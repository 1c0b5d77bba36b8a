"""Deciding which commits may leave a review."""
