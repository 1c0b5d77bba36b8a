"""Accept, approve and reject."""
