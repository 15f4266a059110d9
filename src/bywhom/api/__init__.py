"""The library: Memory and its operations, opening a store, and the client of a team server."""
