"""`.memory/`: what is true, as values under keys that are updated in place."""
