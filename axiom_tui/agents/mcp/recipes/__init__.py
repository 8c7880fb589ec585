"""Several dependent reads of a tree in one call."""
