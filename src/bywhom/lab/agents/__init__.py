"""Runs the agents, and has the built-in one."""
