"""Reading a suite's settings and pytest's."""
