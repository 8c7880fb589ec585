"""`axiom_read_recipe`: reads, globs and greps in dependent steps."""
