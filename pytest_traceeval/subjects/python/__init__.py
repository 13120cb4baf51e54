"""Python subjects: importing them, and calling them in a helper process or in pytest's own."""
