"""What every other package needs: errors, records, settings, paths and plain text. It imports none of them."""
