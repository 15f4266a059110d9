"""What an agent is told: for a task that it names, or unasked."""
