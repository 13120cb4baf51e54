"""One module a command. Its docstring is its help.

Each has `add_arguments(parser)`, and `run(args)`, which returns the exit code.
"""
