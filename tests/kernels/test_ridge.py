import numpy as np
import pytest
from helpers import small

from reprorec.kernels.vector import pad
from reprorec.models.factors import solve
from reprorec.models.rows import Rows


@pytest.mark.parametrize("rank", [1, 10, 15, 16, 17, 32, 35])
def test_rows_match_numpy(rank):
    data, random = small(), np.random.default_rng(rank)
    table = random.normal(size=(data.n_items, rank))
    shift, noise = random.normal(size=(2, data.n_users, rank))
    root = random.normal(size=(rank, rank))
    precision = root @ root.T + np.eye(rank)
    rows, weights = Rows.by_user(data), random.uniform(0.5, 2, data.n_users)
    found = solve(rows, data.values, pad(table), precision, weights, pad(shift), pad(noise))
    for user in range(data.n_users):
        factors, targets = table[data.items[data.users == user]], data.values[data.users == user]
        system = precision + weights[user] * factors.T @ factors
        mean = np.linalg.solve(system, shift[user] + factors.T @ targets)
        sample = mean + np.linalg.solve(np.linalg.cholesky(system).T, noise[user])
        np.testing.assert_allclose(found[user, :rank], sample, atol=1e-3)
    assert not found[:, rank:].any()
