"""Rules that are checked. `hook tool` loads this before every call of an agent, so it imports next to nothing."""
