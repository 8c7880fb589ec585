"""What each key does. `keymap` names the actions, and a method `do_x` performs `x`."""
