"""The promises, as checks that run before every write and in `recorder check`."""
