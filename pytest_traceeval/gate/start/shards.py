"""Splitting cases among the jobs of a CI matrix."""

import hashlib


def in_shard(key: str, shard: tuple[int, int]) -> bool:
    """Whether a key is in shard I of N, counted from 1. Other cases do not affect which shard it is in."""
    index, shards = shard
    number = int.from_bytes(hashlib.sha256(key.encode("utf-8", "surrogatepass")).digest()[:8])
    return number % shards == index - 1
