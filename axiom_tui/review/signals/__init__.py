"""Our advice about what a plan writes. `collect` lists the signals."""
