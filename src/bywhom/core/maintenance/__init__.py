"""Looking after a store: verifying, exporting, importing, querying and erasing."""
