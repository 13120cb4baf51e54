"""One module a command, each with `add_arguments(parser)` and `run(args)`. Its docstring is its help."""
