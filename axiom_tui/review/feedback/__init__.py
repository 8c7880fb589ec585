"""What the agent hears of a decision."""
