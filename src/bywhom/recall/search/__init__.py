"""Finds passages and claims."""
