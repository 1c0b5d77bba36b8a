"""The pure part of AI review: building the prompts and reading the replies."""
