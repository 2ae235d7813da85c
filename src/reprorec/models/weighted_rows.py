"""The least-squares step of `factors.solve`, as the posterior of a Gaussian model."""

import numpy as np

from reprorec.kernels.vector import pad
from reprorec.models.factors import solve
from reprorec.models.rows import Rows


def solve_weighted(
    rows: Rows,
    targets: np.ndarray,
    table: np.ndarray,
    weights: np.ndarray,
    precision: np.ndarray,
    means: np.ndarray,
    random: np.random.Generator | None = None,
) -> np.ndarray:
    """For each row: the posterior mean of x, or with `random` a draw from the posterior.

    The prior is N(means[row], precision^-1). Each of the row's `targets` is the dot product of x
    and a row of `table`, plus noise of the precision `weights[row]`. No table here is padded.
    """
    shape = len(weights), len(precision)
    noise = random.standard_normal(shape, np.float32) if random else np.zeros(shape, np.float32)
    weighted = targets.astype(np.float32) * weights.astype(np.float32).repeat(np.diff(rows.starts))
    shift = pad(np.broadcast_to(means.astype(np.float32) @ precision.astype(np.float32), shape))
    return solve(rows, weighted, pad(table), precision, weights, shift, noise)[:, : shape[1]]
