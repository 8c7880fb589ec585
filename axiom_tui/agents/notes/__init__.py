"""Notes to running agents."""
