"""`results.csv`: every measurement of a run."""

import pandas as pd

from reprorec.report.run import Run

WHERE = ["experiment", "dataset", "model", "train_users", "given", "topics", "candidates", "k"]
KEY = [*WHERE, "metric", "repeat"]
WHOLE_NUMBERS = dict.fromkeys(WHERE[3:], "Int64")


def results(run: Run) -> pd.DataFrame:
    rows = []
    for outcome in run.outcomes:
        trial = outcome.trial
        names = trial.experiment, trial.dataset, trial.model
        stand_in = "true" if run.data[trial.dataset].stand_in else "false"
        for key, by_repeat in outcome.values.items():
            where = (*names, key.train_users, key.given, trial.topics, key.candidates, key.k)
            aside = ("rating" if key.metric == "rmse" else "ranking") not in trial.tasks
            rows += [(*where, key.metric, *pair, stand_in, aside) for pair in by_repeat.items()]
    frame = pd.DataFrame(rows, columns=[*KEY, "value", "stand_in", "aside"]).astype(WHOLE_NUMBERS)
    # A model that was tuned for two tasks at one K has two fits: each task's metrics are its own.
    frame = frame.sort_values([*KEY, "aside"], na_position="first").drop_duplicates(KEY)
    return frame.drop(columns="aside")
