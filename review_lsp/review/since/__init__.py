"""The multi-file view: what changed since a moment that the person chooses, and verdicts on what it shows."""
