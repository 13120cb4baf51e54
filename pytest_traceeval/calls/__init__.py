"""Records the calls that tests make to a package, and replays them and their mutants on two versions."""
