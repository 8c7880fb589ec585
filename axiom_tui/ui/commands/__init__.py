"""What the actions do. The action `name` is the method `do_name` of one of these classes."""
