"""Pure functions on text: terms, sentences, dates and figures."""
