"""Grades a checkout, here or on Ray."""
