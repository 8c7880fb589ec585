"""Each kind of entry that `init` writes."""
