"""Sharing memories and session summaries through a git remote."""
