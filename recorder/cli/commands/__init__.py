"""One module for each command. Its function `run` declares the options, and its docstring is the help."""
