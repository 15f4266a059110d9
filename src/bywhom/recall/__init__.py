"""Getting things back: search, and answers with quotes."""
