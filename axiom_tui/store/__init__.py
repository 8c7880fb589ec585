"""The working tree and its `.axiom` directory."""
