"""Editing agents' JSON and TOML files without disturbing them."""
