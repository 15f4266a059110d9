"""Taking in sources, and the life cycle of claims. Each module is imported only by the calls that need it."""
