import numpy as np

from reprorec import Synthetic
from reprorec.models.epsilon import Epsilon


def test_the_m_step_over_the_cells_that_occur_equals_that_over_all():
    everything = Synthetic(users=40, items=60, ratings=500).generate(0)
    train = everything.select(everything.items != 3)  # An item with no cell at all.
    weights = np.random.default_rng(0).dirichlet(np.ones(3), len(train))
    dense = np.full((train.n_items, len(train.levels), 3), 0.4)
    np.add.at(dense, (train.items, train.level_index), weights)
    dense /= dense.sum(1, keepdims=True)

    epsilon = Epsilon(train, 0.4)
    counts = np.zeros((len(epsilon.items), 3))
    np.add.at(counts, epsilon.cell_of, weights)
    epsilon.update(counts)

    assert len(counts) < dense[..., 0].size
    np.testing.assert_allclose(epsilon.in_full().epsilon, dense)
    np.testing.assert_allclose(epsilon.log_prior, 0.4 * np.log(dense).sum())
