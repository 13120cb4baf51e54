"""After the last case: the findings of a suite as a whole, and of stores that have no suite."""
