"""Evaluation from Python: the workflow's splits and numbers, as a DataFrame."""

from __future__ import annotations

from typing import TYPE_CHECKING

from reprorec.data.ratings import Ratings
from reprorec.errors import ReprorecError
from reprorec.evaluation import given_n, holdout
from reprorec.evaluation.protocols import GivenN, Holdout
from reprorec.models.base import Model, Size
from reprorec.runtime import running
from reprorec.seeds import derive_seed

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    model: Model,
    ratings: Ratings,
    protocol: Holdout | GivenN | None = None,
    seed: int = 0,
    name: str = "data",
) -> pd.DataFrame:
    """Measure `model` under a protocol (default: `Holdout()`), one row a measurement.

    Splits follow from `seed` and `name`: with a data set's name, they are the workflow's.
    Settings that the data cannot meet are left out, with the reasons in `attrs["left_out"]`.
    """
    import pandas as pd

    if not isinstance(model, Model):
        raise TypeError(f"evaluate takes one unfitted model, such as PMF(), not {model!r}")
    if not isinstance(ratings, Ratings):
        raise TypeError(f"evaluate takes read_ratings(data), not a {type(ratings).__name__}")
    if not isinstance(protocol, Holdout | GivenN | None):
        raise TypeError(f"evaluate takes the protocol Holdout() or GivenN(), not {protocol!r}")
    protocol, reasons = protocol or Holdout(), list[str]()
    if reason := model.refusal(Size.of(ratings)):
        raise ReprorecError(f"{type(model).__name__} cannot fit this data: {reason}")
    if isinstance(protocol, GivenN):
        protocol, reasons = protocol.fitted_to(ratings)
        if protocol is None:
            raise ReprorecError(" ".join(reasons))
    rows = []
    with running():
        for repeat in range(protocol.n_repeats):
            split = protocol.draw(ratings, seed, name, repeat)
            seeds = [derive_seed(seed, name, repeat, purpose) for purpose in ("fit", "candidates")]
            if isinstance(protocol, GivenN):
                measurements = list(given_n.run(model, ratings, protocol, split, seeds[0]))
            else:
                train, test = protocol.parts(ratings, split)
                measurements = [holdout.run(model, train, test, protocol, seeds[0], seeds[1])[1]]
            rows += [row | {"repeat": repeat} for each in measurements for row in each.rows]
    if not rows:
        raise ReprorecError(f"{type(model).__name__} predicts no ratings, which given-N needs")
    keys = ["train_users", "given"] if isinstance(protocol, GivenN) else ["candidates", "k"]
    frame = pd.DataFrame(rows, columns=[*keys, "metric", "repeat", "value"])
    frame = frame.astype(dict.fromkeys(keys, "Int64"))
    frame.attrs["left_out"] = reasons
    return frame
