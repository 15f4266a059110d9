"""Where a store is kept: the ledger, its index and accounts, the two back ends that hold them, and remotes."""
