"""Finding a suite's case files and reading cases from them."""
