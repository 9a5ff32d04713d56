"""Other tools' SQLite stores."""
