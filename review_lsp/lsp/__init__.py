"""The language server: translate, call one use case, render."""
