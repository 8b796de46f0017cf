"""Wiring recorder into git and agents, and out again."""
