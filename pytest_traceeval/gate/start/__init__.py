"""Before the first case: what is refused, which shard a case is in, and opening a suite by its name."""
