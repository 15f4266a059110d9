"""From sources to claims on pages. `librarian` has the order of the steps."""
