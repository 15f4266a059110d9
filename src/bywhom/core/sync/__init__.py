"""Keeps a store in step with its remotes. docs/sync.md describes it."""
