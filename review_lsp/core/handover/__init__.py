"""What goes to an agent, and what comes back."""
