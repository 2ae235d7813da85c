"""Products with a sparse matrix, given as row `starts`, `columns` and values."""

import numpy as np

from reprorec.kernels.jit import kernel, reordering_kernel
from reprorec.kernels.vector import LANES, load, splat, total


@kernel
def times_dense(
    first: int,
    last: int,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    dense: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add rows `first` to `last` of sparse @ dense to `out`."""
    for row in range(first, last):
        sums, end = out[row], starts[row + 1]
        rest = end - (end - starts[row]) % 4
        for n in range(starts[row], rest, 4):  # Four terms for each trip of a sum through memory.
            a, b = np.uint32(columns[n]), np.uint32(columns[n + 1])
            c, d = np.uint32(columns[n + 2]), np.uint32(columns[n + 3])
            w, x, y, z = values[n], values[n + 1], values[n + 2], values[n + 3]
            for k in range(len(sums)):
                sums[k] += (w * dense[a, k] + x * dense[b, k]) + (y * dense[c, k] + z * dense[d, k])
        for n in range(rest, end):
            a, w = np.uint32(columns[n]), values[n]
            for k in range(len(sums)):
                sums[k] += w * dense[a, k]


@kernel
def times_sparse(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    right_starts: np.ndarray,
    right_columns: np.ndarray,
    right_values: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add the product of two sparse matrices to the dense `out`."""
    for row in range(len(starts) - 1):
        for n in range(starts[row], starts[row + 1]):
            middle, value = columns[n], values[n]
            for m in range(np.uint64(right_starts[middle]), np.uint64(right_starts[middle + 1])):
                out[row, np.uint32(right_columns[m])] += value * right_values[m]


@reordering_kernel
def sampled_times_dense(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    dense: np.ndarray,
    rows: np.ndarray,
    dense_rows: np.ndarray,
    out: np.ndarray,
) -> None:
    """`out[p]` is the dot product of sparse row `rows[p]` and dense row `dense_rows[p]`."""
    for p in range(len(rows)):
        dot, dense_row = 0.0, np.uint64(dense_rows[p])
        for n in range(np.uint64(starts[rows[p]]), np.uint64(starts[rows[p] + 1])):
            dot += values[n] * dense[dense_row, np.uint32(columns[n])]
        out[p] = dot


@kernel
def paired_dots(
    left: np.ndarray, left_rows: np.ndarray, right: np.ndarray, right_rows: np.ndarray
) -> np.ndarray:
    """The dot product of each pair of rows, of two padded tables."""
    width = left.shape[1]
    out = np.empty(len(left_rows), np.float64)
    for p in range(len(out)):
        dot = splat(0)
        for v in range(0, width, LANES):
            dot += load(left, left_rows[p] * width + v) * load(right, right_rows[p] * width + v)
        out[p] = total(dot)
    return out
