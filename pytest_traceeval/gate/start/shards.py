"""Splitting cases among the jobs of a CI matrix."""

import hashlib


def in_shard(key: str, shard: tuple[int, int]) -> bool:
    """Whether a key is in the shard (I, N), from 1. It stays there as other cases come and go."""
    index, shards = shard
    number = int.from_bytes(hashlib.sha256(key.encode("utf-8", "surrogatepass")).digest()[:8])
    return number % shards == index - 1
