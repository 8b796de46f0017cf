"""Statements across turns in, what still holds at the end out."""
