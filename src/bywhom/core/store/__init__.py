"""One store, put together for one reader."""
