"""Adds sources. `ingestor` has every entry point, and they all record through `intake`."""
