"""From a question to an answer with quotes. `asker` has the order of the steps."""
