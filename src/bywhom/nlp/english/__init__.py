"""Rules for English: clauses, figures, hedges and endings. They are pure functions on text."""
