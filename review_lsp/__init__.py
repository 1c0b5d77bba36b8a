"""A language server for people who review what coding agents write."""

__version__ = "0.2.0"
