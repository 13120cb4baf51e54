"""Reading a graph, and its geometry and topology."""
