"""Running the project's verify command on a plan, before or after its approval."""
