"""Keeping a review current, for the front ends that stay running."""
