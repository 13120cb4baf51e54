"""The checks, one to a file. Each turns a case, its outputs and its runs into findings, with no I/O."""
