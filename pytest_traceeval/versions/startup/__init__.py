"""Not a package to import: this folder goes on the PYTHONPATH of a subject that runs in a copy."""
