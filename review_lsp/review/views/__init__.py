"""The JSON that every front end gives out. Lines count from 1, and secrets are masked."""
