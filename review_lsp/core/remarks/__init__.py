"""Comments and findings, with their fixes and suggested commands."""
