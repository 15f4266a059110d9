"""Turns a person's changes to the rendered files into events in the ledger."""
