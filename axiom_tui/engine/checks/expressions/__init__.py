"""Evaluating CEL expressions and Cedar policies, which may come from a plan."""
