"""Runs programs on one version of the package, harmlessly, and describes what each gave."""
