import time

import numpy as np
from helpers import cheap, small

from reprorec import ItemAvg
from reprorec.evaluation.learning import learn
from reprorec.evaluation.race import race
from reprorec.runtime import iterate


def test_racing_changes_no_fit(tmp_path):
    models = {tmp_path / f"{name}.npz": cheap(name) for name in ("bucm", "urp-gibbs")}
    race(models, small(), 3)
    for path, model in models.items():
        assert path.exists()
        raced, alone = (learn(model, small(), 3, shared)[0] for shared in (path, None))
        np.testing.assert_array_equal(raced.theta, alone.theta)


def test_a_load_that_comes_and_goes_leaves_the_ratio_of_times(tmp_path, monkeypatch):
    clock, load = [0.0], iter([1] * 10 + [5] * 10)
    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])

    class Steady(ItemAvg):
        cost: int

        def learn(self, train, seed):
            for _ in iterate(10):
                clock[0] += self.cost * next(load)
            return super().learn(train, seed)

    models = {tmp_path / f"{cost}.npz": Steady(cost=cost) for cost in (2, 3)}
    race(models, small(), 0)
    assert [learn(model, small(), 0, path)[1] for path, model in models.items()] == [60, 90]
