"""The agent's side of the gate."""
