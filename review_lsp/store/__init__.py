"""What a review remembers. Only this package knows SQLite."""
