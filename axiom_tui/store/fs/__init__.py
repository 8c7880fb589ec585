"""Files under a root: reaching them without following links, and writing them atomically."""
