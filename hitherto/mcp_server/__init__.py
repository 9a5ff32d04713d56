"""The MCP surface, on the official SDK. Only `opening` and `stdio` work without any library."""
