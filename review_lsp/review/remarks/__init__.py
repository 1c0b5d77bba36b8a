"""Comments and findings on today's code."""
