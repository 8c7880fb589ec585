"""Features that stand on the core. Only `cli` imports them."""
