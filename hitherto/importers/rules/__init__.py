"""Editors' rules and memory banks. Each file is one memory."""
