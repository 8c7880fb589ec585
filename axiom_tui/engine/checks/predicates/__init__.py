"""What a check can ask, one module for each family of predicates."""
