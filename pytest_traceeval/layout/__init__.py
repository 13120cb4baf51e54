"""The `layout` kind: a judge of graph layouts that works from input and output geometry alone."""
