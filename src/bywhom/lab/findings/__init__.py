"""What a run adds to the memory, checked against its scores."""
