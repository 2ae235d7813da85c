import numba
import numpy as np
import pytest
from helpers import small

from reprorec.kernels.gibbs import columns
from reprorec.kernels.random import uniform
from reprorec.models.chain import Chain

draw = numba.njit(lambda key, counter: uniform(key, counter))
ALPHA, BETA, GAMMA = 0.3, 0.2, 0.6


def resample_all(chain, mass, key):
    chain.table[0, chain.columns], chain.block_mass[:, chain.columns] = ALPHA, mass
    chain.block_prior[:] = chain.block_items[:, None] * BETA
    chain.resampler(BETA, GAMMA, key)(0, len(chain.assigned))


def topics_of(chain):
    return (chain.assigned[:, None] == chain.columns).argmax(1)


@pytest.mark.parametrize(
    ("topics", "selects", "rates"),
    [(3, True, True), (16, True, False), (10, False, True), (17, True, True), (100, True, True)],
)
def test_each_draw_matches_a_slow_twin(topics, selects, rates):
    """The twin counts from scratch for every draw, in float64."""
    data = small(users=25, items=20, ratings=300)
    chain = Chain(data, topics, selects, rates, seed=1, groups=2)
    users, items, levels = (
        a[chain.tiles.order] for a in (data.users, data.items, data.level_index)
    )
    rows = np.c_[users, items, chain.tiles.block_of[items], items * 5 + levels]
    mass = np.random.default_rng(0).random((len(chain.block_items), topics))
    z = topics_of(chain)
    resample_all(chain, mass, key=77)

    for n, row in enumerate(rows):
        others = np.arange(len(z)) != n
        user, item, block, level = (
            np.bincount(z[others & (rows[:, side] == row[side])], minlength=topics)
            for side in range(4)
        )
        weights = user + ALPHA
        if selects:
            weights *= mass[row[2]] * (item + BETA) / (block + BETA * chain.block_items[row[2]])
        if rates:
            weights *= (level + GAMMA) / (item + 5 * GAMMA)
        z[n] = np.searchsorted(weights.cumsum(), draw(77, n) * weights.sum(), side="right")
    assert topics_of(chain).tolist() == z.tolist()


@pytest.mark.parametrize("topics", [1, 3, 17, 30, 100])
def test_a_draw_past_the_last_topic_is_the_last(topics):
    table = columns(topics)
    assert len(set(table[:topics])) == topics
    assert set(table[topics - 1 :]) == {table[topics - 1]}


def test_weights_that_round_to_nothing_never_select_padding():
    chain = Chain(small(), 3, True, True, seed=0)
    resample_all(chain, np.zeros((4, 3)), key=1)
    assert set(chain.assigned) == {chain.columns[-1]}
    assert chain.user_counts[:, chain.columns].sum() == len(chain.assigned)


def test_tiles_of_a_diagonal_share_nothing():
    data = small()
    chain = Chain(data, 3, True, True, seed=0, groups=4)
    assert sorted(chain.tiles.order) == list(range(len(data)))
    for diagonal in range(4):
        tiles = [(group + diagonal) % 4 * 4 + group for group in range(4)]
        rows = [chain.ratings[chain.tiles.starts[t] : chain.tiles.starts[t + 1]] for t in tiles]
        for side in range(4):
            owned = [set(tile[:, side]) for tile in rows]
            assert sum(map(len, owned)) == len(set().union(*owned))
