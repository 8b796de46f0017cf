"""The command line: arguments in, one call to the library, and its result on the screen."""
