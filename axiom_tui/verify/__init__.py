"""Running the project's tests on a copy of the tree with a plan applied."""
