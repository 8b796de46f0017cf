"""Merging: statements in, changes to the record out."""
