"""Making text safe and comparable, whatever it is about."""
