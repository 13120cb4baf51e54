"""Running the items of cases."""
