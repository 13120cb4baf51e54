"""The git gate: what a branch has done to a suite since its merge base, and whether that was approved."""
