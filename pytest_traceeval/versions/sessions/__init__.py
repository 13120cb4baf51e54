"""Running pytest in a version, for the checks of its tests or for whether they pass."""
