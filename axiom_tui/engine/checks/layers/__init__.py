"""The layers of `axiom.json`: finding, reading and merging them."""
