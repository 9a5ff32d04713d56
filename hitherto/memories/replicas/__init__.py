"""Memories whole, with their past, as they travel between stores."""
