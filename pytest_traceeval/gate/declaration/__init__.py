"""The terms of a comparison, and whether they were met."""
