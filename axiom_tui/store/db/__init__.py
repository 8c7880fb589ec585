"""The review database: its connection, its migrations and its tables."""
