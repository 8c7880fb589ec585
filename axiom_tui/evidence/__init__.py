"""Whether a change works: verify runs, the skills that cite them, and matched experiments."""
