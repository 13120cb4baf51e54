"""After the last item: the suites' own findings, writes and reports."""
