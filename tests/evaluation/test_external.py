"""Files of predictions that know more than they should."""

import numpy as np
import pandas as pd
import pytest
from helpers import small

from reprorec import GivenN, Holdout, ReprorecError
from reprorec.evaluation import given_n
from reprorec.evaluation.external import FromFile, refuse_telling_scores

DATA = small(items=200)
TRAIN, TEST = Holdout.parts(DATA, Holdout().draw(DATA, 0, "data", 0))
UNSEEN = TRAIN.matrix().toarray() == 0
TESTED = TEST.matrix().toarray() > 0
SOME = np.random.default_rng(0).random(UNSEEN.shape) < 0.1


def rows(listed):
    users, items = np.nonzero(listed)
    return pd.DataFrame({"user": DATA.user_ids[users], "item": items, "score": 1, "prediction": 3})


@pytest.mark.parametrize("listed", [TESTED, TESTED & SOME, TESTED | (SOME & UNSEEN)])
def test_scores_that_single_out_the_test_pairs_are_refused(listed):
    with pytest.raises(ReprorecError, match="gives the answer away"):
        refuse_telling_scores(rows(listed), TRAIN, TEST)
    refuse_telling_scores(rows(listed).drop(columns="score"), TRAIN, TEST)


@pytest.mark.parametrize("listed", [UNSEEN, SOME & UNSEEN, UNSEEN & (TRAIN.item_counts > 8)])
def test_all_unrated_items_or_a_choice_of_them_are_scored(listed):
    refuse_telling_scores(rows(listed), TRAIN, TEST)
    scores = FromFile(rows=rows(listed)).learn(TRAIN, 0).score(np.arange(DATA.n_users))
    np.testing.assert_array_equal(scores == 1, listed)


def test_given_n_refuses_a_file_that_may_have_seen_the_hidden_ratings():
    protocol = GivenN(train_users=(20,), given=(5,), shuffle=False)
    split = protocol.draw(DATA, 0, "data", 0)
    all_of_the_testers = np.broadcast_to(np.arange(DATA.n_users)[:, None] >= 20, UNSEEN.shape)
    with pytest.raises(ReprorecError, match="other splits"):
        list(given_n.run(FromFile(rows=rows(all_of_the_testers)), DATA, protocol, split, 0))
