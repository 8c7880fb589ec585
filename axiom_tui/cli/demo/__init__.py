"""The demo: a small shop, and an agent that works on it from a script."""
