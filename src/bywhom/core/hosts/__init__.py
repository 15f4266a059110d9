"""Sets up coding hosts to use the memory, and writes it into their instruction files."""
