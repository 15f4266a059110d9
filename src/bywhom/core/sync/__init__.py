"""Keeps a store in step with its remotes. docs/explanation/ledger.md describes it."""
