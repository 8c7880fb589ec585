"""Skills: procedures for later agents, each backed by verified work and approved as a plan."""
