"""Keeps a store level with its remotes. docs/sync.md describes it."""
