"""Four layout engines for ELK JSON that differ only in where they put nodes.

Each of `reset`, `old_layered`, `scc` and `boundary_order` has a `layout(graph)`. They use the standard
library alone, so that nothing is shared with the judge of layouts.
"""
