"""Making an input smaller while it keeps its fault."""
