"""The commands of `axiom-tui`."""
