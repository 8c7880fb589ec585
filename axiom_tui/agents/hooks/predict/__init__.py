"""Working out what an agent's edit tool will write."""
