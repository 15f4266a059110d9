"""From the ledger to Markdown files."""
