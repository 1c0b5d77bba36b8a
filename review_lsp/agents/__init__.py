"""Coding agents. Only this package speaks ACP."""
