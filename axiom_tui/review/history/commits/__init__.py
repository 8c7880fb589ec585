"""Which writes of the log git has, and in which commits. It is derived from git's contents."""
