"""The trials of reliability.py. Each has a `run` that yields results."""
