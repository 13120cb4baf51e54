"""Splitting cases among the jobs of a CI matrix."""

import hashlib


def in_shard(key: str, shard: tuple[int, int]) -> bool:
    """By the key alone, so that a case stays in its shard as others come and go. Shards count from 1."""
    index, shards = shard
    number = int.from_bytes(hashlib.sha256(key.encode("utf-8", "surrogatepass")).digest()[:8])
    return number % shards == index - 1
