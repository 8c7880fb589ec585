"""`init` and `init --remove`."""
