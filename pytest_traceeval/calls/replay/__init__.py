"""Runs programs on one version of the package, without side effects, and describes what each gave."""
