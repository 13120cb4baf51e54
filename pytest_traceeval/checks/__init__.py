"""One file a check, from a case, its outputs and its runs to findings. No I/O."""
