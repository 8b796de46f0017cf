"""The edge that touches files, git and the clock."""
