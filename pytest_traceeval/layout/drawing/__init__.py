"""What a laid-out graph looks like: its crossings, labels, violations, metrics and picture."""
