"""The MCP server. Only `server.py` imports the SDK."""
