"""The back end for a store in a folder, with its index in SQLite."""
