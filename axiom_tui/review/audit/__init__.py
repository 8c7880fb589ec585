"""Which commits of a range were reviewed. It reads git alone, and none of our data."""
