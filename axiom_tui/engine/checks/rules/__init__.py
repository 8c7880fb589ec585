"""What the `gate` section says about an agent's edits and shell commands."""
