"""Seeds derived from keys, so that no job's randomness depends on another job."""

import hashlib
import json


def derive_seed(*keys: str | int) -> int:
    """A seed below 2**31 from keys such as (base seed, data set, repeat, purpose)."""
    return int.from_bytes(hashlib.sha256(json.dumps(keys).encode()).digest()[:4]) >> 1
