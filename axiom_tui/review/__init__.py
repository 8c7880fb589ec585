"""What a reviewer does. Every path from a decision to the disk goes through here."""
