"""The verbs of `axiom-tui`."""
