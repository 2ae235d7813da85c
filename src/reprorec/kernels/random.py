"""Random numbers as a function of a counter, so that no thread or restart changes them."""

import numpy as np

from reprorec.kernels.jit import helper


@helper
def random_bits(key: int, counter: int) -> np.uint64:
    """Output number `counter` of SplitMix64 (Steele, Lea and Flood 2014), seeded with `key`."""
    x = np.uint64(key) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@helper
def uniform(key: int, counter: int) -> np.float32:
    """In [0, 1), with 24 bits."""
    return np.float32(np.int32(random_bits(key, counter) >> np.uint64(40))) * np.float32(2.0**-24)
