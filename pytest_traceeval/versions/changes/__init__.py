"""What differs between two versions: hunks, their lines, and which of those lines were run."""
