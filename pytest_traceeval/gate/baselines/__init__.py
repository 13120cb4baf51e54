"""What a case's output is compared with, and how far the scope lets it differ."""
