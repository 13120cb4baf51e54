"""Everything that writes outputs to a store: an update, a freeze and a review."""
