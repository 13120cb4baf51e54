"""Recording the calls that tests make to a package, making them again on two versions, and searching on."""
