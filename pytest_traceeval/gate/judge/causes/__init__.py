"""Finding why a case gives different answers, by calling it again in fresh processes."""
