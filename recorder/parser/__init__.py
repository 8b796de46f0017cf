"""Sorting: one turn in, its statements out."""
