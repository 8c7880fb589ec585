"""A client for the HTTP API of AX Code. `channel.py` is the way in."""
