"""Precision, recall and their relatives, from where the relevant test items rank."""

from dataclasses import dataclass
from math import lgamma
from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.evaluation.measurement import Measurement
from reprorec.evaluation.protocols import Holdout
from reprorec.kernels.hits import drawn_hits, satisfaction_hits
from reprorec.kernels.ranking import count_ranks, top_items
from reprorec.models.inference import unseen_scores
from reprorec.runtime import in_parallel, over_rows

BLOCK_CELLS = 200_000
"""Users are scored in blocks of about this many scores, which stay in the processor's cache."""


@dataclass(frozen=True)
class Ranks:
    """For each relevant rating: how many unrated items score higher, and how many the same."""

    relevant: Ratings
    above: np.ndarray
    tied: np.ndarray
    lists: np.ndarray


def rank(
    fitted: Any, train: Ratings, test: Ratings, users: np.ndarray, length: int, seed: int
) -> Ranks:
    is_top = test.level_index == len(test.levels) - 1
    relevant = test.select((test.values > train.mean) | is_top)
    above, tied = np.empty((2, len(relevant)), np.int64)
    lists = np.empty((len(users), length), np.int32)
    size = max(16, BLOCK_CELLS // train.n_items)

    def rank_block(first: int) -> None:
        block = users[first : first + size]
        scores = unseen_scores(fitted, train, train, block)
        count_ranks(scores, block, relevant.starts, relevant.items, above, tied)
        top_items(scores, block, seed, lists[first : first + size])

    in_parallel(rank_block, range(0, len(users), size))
    return Ranks(relevant, above, tied, lists)


def add_sampled(
    measurement: Measurement, ranks: Ranks, train: Ratings, protocol: Holdout, seed: int
) -> None:
    """The 2011 paper's four measures, at each number of candidates."""
    users, relevant = measurement.users, ranks.relevant
    is_top = relevant.level_index == len(relevant.levels) - 1
    top = relevant.select(is_top)
    unrated = train.n_items - train.user_counts
    log_factorial = np.array([lgamma(n + 1) for n in range(train.n_items + 1)])
    k, one_each = np.arange(1, protocol.list_length + 1), np.ones(len(users), np.float32)

    for candidates in protocol.candidates:
        hits = np.zeros((train.n_users, len(k)))
        places = (ranks.above[is_top], ranks.tied[is_top], unrated, candidates)
        over_rows(satisfaction_hits, top.starts, *places, log_factorial, hits)
        hits, weight = hits[users], top.user_counts[users].astype(np.float32)
        measurement.add_curve("us_recall", hits, weight, candidates)
        measurement.add_curve("us_precision", hits / k, weight, candidates)

        hits, in_draw = np.zeros((train.n_users, len(k))), np.zeros(train.n_users, np.int64)
        places = (ranks.above, ranks.tied, unrated, candidates)
        over_rows(drawn_hits, relevant.starts, *places, seed, log_factorial, hits, in_draw)
        hits = hits[users]
        measurement.add_curve("recall", hits / in_draw[users, None].clip(1), one_each, candidates)
        measurement.add_curve("precision", hits / k, one_each, candidates)
        as_printed = hits[:, -1] / relevant.user_counts[users].clip(1)
        measurement.add("recall_as_printed", as_printed.mean(), candidates=candidates, k=len(k))


def add_full(measurement: Measurement, ranks: Ranks, train: Ratings) -> None:
    """Measures of lists that are chosen from the whole catalogue."""
    users, length = measurement.users, ranks.lists.shape[1]
    near = np.flatnonzero(ranks.above < length)
    above, tied = ranks.above[near], ranks.tied[near]
    owners = np.searchsorted(users, ranks.relevant.users[near])
    at_place = np.empty((len(users), length))
    for place in range(length):
        chance = ((above <= place) & (place < above + tied)) / tied
        at_place[:, place] = np.bincount(owners, chance, len(users))

    counts = ranks.relevant.user_counts[users, None]
    weight = (counts[:, 0] > 0).astype(np.float32)
    discount = 1 / np.log2(np.arange(length) + 2)
    ideal = discount.cumsum()[np.minimum(counts.clip(1) - 1, np.arange(length))]
    measurement.add_curve("recall_full", at_place.cumsum(1) / counts.clip(1), weight)
    measurement.add_curve("ndcg_full", (at_place * discount).cumsum(1) / ideal, weight)

    listed = np.bincount(ranks.lists[ranks.lists >= 0], minlength=train.n_items)
    measurement.add("coverage", np.count_nonzero(listed) / train.n_items, k=length)
    raters = train.item_counts / np.count_nonzero(train.user_counts)
    measurement.add("popularity", (listed * raters).sum() / listed.sum(), k=length)
    measurement.lists = ranks.lists
