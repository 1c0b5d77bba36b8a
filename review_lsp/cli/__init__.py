"""The command line: translate, call one use case, render."""
