"""The MCP server. Only `server.py` and `changing_list.py` import the SDK."""
