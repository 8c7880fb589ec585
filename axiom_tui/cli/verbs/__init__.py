"""The verbs, grouped by what they do."""
