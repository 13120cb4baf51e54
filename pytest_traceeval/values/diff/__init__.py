"""Finding the differences between two values, describing them, and grouping cases by them."""
