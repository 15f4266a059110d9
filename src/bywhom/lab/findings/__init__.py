"""What a run adds to the memory, held to its scores."""
