"""The contracts that come with the package, one file a task."""
