"""Pure functions on text that the index and the readers need: terms, sentences, dates and secrets."""
