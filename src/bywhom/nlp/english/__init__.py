"""Rules for English: clauses, figures, hedges and stems. They are pure functions on text."""
