from dataclasses import replace

import numpy as np
import pytest
from helpers import small

from reprorec import Bias, GivenN, Holdout
from reprorec.evaluation import tuning
from reprorec.models.base import Size
from reprorec.runtime import running

SIZE = Size.of(small())


def bowl(model):
    return np.log(model.item_penalty / 0.5) ** 2 + np.log(model.user_penalty / 20) ** 2


@pytest.mark.parametrize(("task", "sign"), [("rating", 1), ("ranking", -1)])
def test_the_search_starts_at_the_defaults_and_improves_on_them(task, sign):
    trials = tuning.search(Bias(), lambda model: sign * bowl(model), task, SIZE, 25, seed=0)
    first = next(trial for trial in trials if trial["trial"] == 0)
    assert first["settings"] == {"item_penalty": 5, "user_penalty": 2}
    assert len(trials) == 25
    assert bowl(Bias(**trials[0]["settings"])) == sign * trials[0]["value"] < bowl(Bias()) / 10


def test_a_resumed_search_repeats_no_trial_and_ends_the_same(tmp_path):
    calls = []

    def crash_once(model):
        calls.append(model)
        if len(calls) == 8:
            raise KeyboardInterrupt
        return bowl(model)

    with pytest.raises(KeyboardInterrupt), running(checkpoints=tmp_path, checkpoint_seconds=0):
        tuning.search(Bias(), crash_once, "rating", SIZE, 12, seed=0)
    with running(checkpoints=tmp_path):
        resumed = tuning.search(Bias(), crash_once, "rating", SIZE, 12, seed=0)
    assert len(calls) == 13
    assert resumed == tuning.search(Bias(), bowl, "rating", SIZE, 12, seed=0)


def test_validation_sees_training_ratings_only():
    data, holdout, given_n = small(), Holdout(), GivenN(train_users=(20, 40), given=(5,))
    by_rating, by_user = holdout.draw(data, 0, "data", 0), given_n.draw(data, 0, "data", 0)
    for tested, validator in [
        (by_rating["test"], lambda d: tuning.holdout_validator(d, holdout, by_rating, "rating", 0)),
        (
            np.isin(data.users, by_user["users"][20:]),
            lambda d: tuning.given_n_validator(d, given_n, by_user, 0),
        ),
    ]:
        test_changed, train_changed = (
            validator(replace(data, values=np.where(mask, 1.0, data.values)))(Bias())
            for mask in (tested, ~tested)
        )
        assert test_changed == validator(data)(Bias()) != train_changed
