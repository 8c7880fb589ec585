"""Our detector of credentials. The `review` profile, the signal and redaction all use it."""
