"""From a person's changes to those files, back to the ledger."""
