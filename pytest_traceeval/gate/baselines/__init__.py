"""What a case is held to, and how far the scope lets it differ."""
