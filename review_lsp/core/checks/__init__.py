"""AI review without the agent: what to ask, and what to make of the answer."""
