"""The optional mirror in Mem0. SQLite stays the authority."""
