import numba
import numpy as np

from reprorec.kernels import vector as v
from reprorec.kernels.grouping import group
from reprorec.kernels.random import random_bits


@numba.njit
def operations(x, out):
    a, b = v.load(x, 0), v.load(x, 16)
    v.store(out, 0, (a + b) * 2 - a / b)
    v.store(out, 16, v.running_sum(a))
    v.store(out, 32, v.shift_up(a))
    v.store(out, 48, v.last_lane(a))
    v.store(out, 64, v.exp(a * -39))
    return v.total(a), v.count_at_most(a, b)


def test_vector_operations_match_numpy():
    x, out = v.pad(np.random.default_rng(0).random((2, 16))), v.padded(5, 16)
    total, count = operations(x, out)
    a, b = x
    expected = [(a + b) * 2 - a / b, a.cumsum(), [0, *a[:-1]], [a[-1]] * 16, np.exp(a * -39)]
    np.testing.assert_allclose(out, expected, rtol=1e-5)
    np.testing.assert_allclose(total, a.sum(), rtol=1e-6)
    assert count == (a <= b).sum()


def test_transpose_matches_numpy():
    source, target = np.arange(16 * 21, dtype="f4").reshape(16, 21), np.zeros((17, 16), "f4")
    numba.njit(lambda target, source: v.transpose(target, 16, source, 3, 21))(target, source)
    assert target.tolist() == [[0] * 16, *source[:, 3:19].T.tolist()]


def test_random_bits_are_splitmix64():
    def slow(state):
        x = state % 2**64
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        return x ^ x >> 31

    bits = numba.njit(lambda key, counter: random_bits(key, counter))
    assert bits(0, 1) == 0xE220A8397B1DCDAF  # The generator's known first output.
    assert bits(1234567, 5) == slow(1234567 + 5 * 0x9E3779B97F4A7C15)


def test_group_is_a_stable_sort():
    keys = np.random.default_rng(0).integers(9, size=200).astype(np.int32)
    order, starts = group(keys, 12)
    assert order.tolist() == np.argsort(keys, kind="stable").tolist()
    assert np.diff(starts).tolist() == np.bincount(keys, minlength=12).tolist()
