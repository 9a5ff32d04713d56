"""A memory for coding agents."""
