"""The local web page: translate, call one use case, render."""
