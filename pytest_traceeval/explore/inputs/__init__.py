"""Where the inputs to try come from."""
