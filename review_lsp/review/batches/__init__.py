"""Handing the queue to an agent, and checking what it claims. docs/agents.md has the states."""
