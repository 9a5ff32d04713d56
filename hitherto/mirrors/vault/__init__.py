"""The Markdown vault, which mirrors memories both ways."""
