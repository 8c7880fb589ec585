"""What a project trusts: its keys, and the counter that keeps old plans out."""
