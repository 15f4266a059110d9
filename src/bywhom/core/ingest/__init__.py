"""Taking in sources. `adding` has every way in, and `intake` is the one gate that they lead to."""
