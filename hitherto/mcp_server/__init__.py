"""The MCP surface, on the official SDK."""
