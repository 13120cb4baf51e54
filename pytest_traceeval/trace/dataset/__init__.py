"""Reading a dataset's folder: its rows, shards and images."""
