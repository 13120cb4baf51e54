"""Reading from git: the checkout, a commit's files, and a suite as it was at a commit."""
