"""Questions about the records themselves: who did what and when, what changed, and what has which status."""
