"""One small linear system for each user or item: the step of ALS and of Bayesian MF.

Sixteen systems are solved at once, each in one lane of the vectors. Within a single system, every
step would wait for the one before.
"""

import numpy as np

from reprorec.kernels.jit import helper, kernel
from reprorec.kernels.vector import LANES, load, splat, store, transpose


@helper
def _gram(others: np.ndarray, table: np.ndarray, rank: int, gram: np.ndarray) -> None:
    """The upper triangle of F'F, four rows at a time so that the sums stay in registers."""
    width = table.shape[1]
    for v in range(0, width, LANES):
        for a in range(0, min(rank, v + LANES), 4):
            s0 = s1 = s2 = s3 = splat(0)
            for n in range(len(others)):
                other = np.uint32(others[n])
                factors = load(table, other * width + v)
                s0 += factors * table[other, np.uint32(a)]
                s1 += factors * table[other, np.uint32(a + 1)]
                s2 += factors * table[other, np.uint32(a + 2)]
                s3 += factors * table[other, np.uint32(a + 3)]
            store(gram, a * width + v, s0)
            store(gram, (a + 1) * width + v, s1)
            store(gram, (a + 2) * width + v, s2)
            store(gram, (a + 3) * width + v, s3)


@helper
def _eliminate(system: np.ndarray) -> None:
    """Factorise as L D L': D L' takes the upper triangle, L the lower, L^-1 t the right side."""
    rank, stride = len(system), system.shape[1] * LANES
    for b in range(rank):
        row = b * stride
        for c in range(b * LANES, (rank + 1) * LANES, 4 * LANES):
            s0, s1 = load(system, row + c), load(system, row + c + LANES)
            s2, s3 = load(system, row + c + 2 * LANES), load(system, row + c + 3 * LANES)
            for a in range(b):
                factor, above = load(system, row + a * LANES), a * stride + c
                s0 -= load(system, above) * factor
                s1 -= load(system, above + LANES) * factor
                s2 -= load(system, above + 2 * LANES) * factor
                s3 -= load(system, above + 3 * LANES) * factor
            store(system, row + c, s0)
            store(system, row + c + LANES, s1)
            store(system, row + c + 2 * LANES, s2)
            store(system, row + c + 3 * LANES, s3)
        pivot = load(system, row + b * LANES)
        for below in range(b + 1, rank):
            store(system, below * stride + b * LANES, load(system, row + below * LANES) / pivot)


@helper
def _substitute(system: np.ndarray) -> None:
    """Replace the right side by the solution."""
    rank, stride = len(system), system.shape[1] * LANES
    for a in range(rank - 1, -1, -1):
        x = load(system, a * stride + rank * LANES) / load(system, a * stride + a * LANES)
        for b in range(rank - 1, a, -1):
            x -= load(system, b * stride + a * LANES) * load(system, b * stride + rank * LANES)
        store(system, a * stride + rank * LANES, x)


@kernel
def solve_rows(
    first: int,
    last: int,
    starts: np.ndarray,
    others: np.ndarray,
    targets: np.ndarray,
    table: np.ndarray,
    weights: np.ndarray,
    precision: np.ndarray,
    shift: np.ndarray | None,
    noise: np.ndarray | None,
    out: np.ndarray,
) -> None:
    """For each row, with F the rows of `table` that it names and t its `targets`, solve

        (precision + weights[row] F'F) x = shift[row] + F't.

    With standard normal `noise`, draw x from the Gaussian that has this mean and this precision.
    All tables are padded float32; `precision` has one row for each real column.
    """
    rank, width = precision.shape
    # A spare row keeps the lanes out of each other's cache sets.
    grams = np.zeros((LANES, width + 1, width), np.float32)
    rights = np.empty((LANES, width), np.float32)
    # Column `rank` is the right side. Those after it let columns go four at a time.
    system = np.zeros((rank, width + 5, LANES), np.float32)
    for start in range(first, last, LANES):
        lanes = min(LANES, last - start)
        for lane in range(lanes):
            row, gram = start + lane, grams[lane]
            begin, end = np.uint64(starts[row]), np.uint64(starts[row + 1])
            _gram(others[begin:end], table, rank, gram)
            for v in range(0, width, LANES):
                moment = splat(0) if shift is None else load(shift, row * width + v)
                for n in range(begin, end):
                    moment += load(table, others[n] * width + v) * targets[n]
                store(rights, lane * width + v, moment)
                for cell in range(v, min(rank, v + LANES) * width, width):
                    store(gram, cell, load(precision, cell) + load(gram, cell) * weights[row])
        for a in range(rank):
            for v in range(a - a % LANES, width, LANES):
                transpose(system[a], v * LANES, grams, a * width + v, (width + 1) * width)
            for lane in range(lanes):
                system[a, rank, lane] = rights[lane, a]
        _eliminate(system)
        if noise is not None:
            for a in range(rank):
                for lane in range(lanes):
                    system[a, rank, lane] += noise[start + lane, a] * np.sqrt(system[a, a, lane])
        _substitute(system)
        for lane in range(lanes):
            for a in range(rank):
                out[start + lane, a] = system[a, rank, lane]
