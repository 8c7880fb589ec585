"""From a Plan to a sealed bundle. Nothing is written here."""
