"""The library for agent harnesses. Its names are imported from `axiom_tui`."""
