"""The repository and its working tree. Only this package runs git."""
