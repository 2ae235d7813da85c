"""The report's names for models, metrics and settings."""

from collections.abc import Iterable, Sequence

from reprorec.models.registry import MODELS
from reprorec.report.run import Data, Key, Outcome

METRICS = {
    "mae": "MAE",
    "mae_rounded": "rounded MAE",
    "rmse": "RMSE",
    "us_recall": "US-recall",
    "us_precision": "US-precision",
    "recall": "recall",
    "precision": "precision",
    "recall_full": "full recall",
    "ndcg_full": "full nDCG",
    "coverage": "coverage",
    "popularity": "popularity",
}
TASKS = {"given_n": "given-N", "rating": "rating prediction", "ranking": "ranking"}
MARKS = "Bold is best; † marks those that it does not significantly beat."


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def heading(metric: str) -> str:
    return capital(METRICS[metric])


def listing(words: Iterable[str]) -> str:
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} and {last}" if others else last


def several(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def has(title: str, level: int) -> str:
    """The start of a sentence on a leader, where `level` models have its score."""
    return f"{title} has" if level == 1 else f"{level} models share"


def title_of(model: str) -> str:
    return MODELS[model].title if model in MODELS else model


def with_topics(title: str, topics: int | None) -> str:
    return f"{title} ({topics})" if topics else title


def setting(key: Key) -> str:
    if key.train_users:
        return f"{key.train_users} training users, {key.given} given"
    where = f" at {key.k}" if key.k else ""
    return METRICS[key.metric] + where + (f" of {key.candidates:,}" if key.candidates else "")


def numbered(number: str, data: Data, theirs: bool) -> str:
    """The paper's own number on its own data, and a reference to it on any other."""
    return f"{number}. {data.title}" if theirs else f"As {number}, on {data.title}"


def repeats(outcomes: Sequence[Outcome]) -> str:
    """Over how many repeats the means are, and which have no interval."""
    if not outcomes:
        return ""
    most = max(len(o.repeats) for o in outcomes)
    if most == 1:
        return "One repeat, so there is no interval."
    fewer = [
        f"{o.trial.title} has {several(len(o.repeats), 'repeat')}"
        + (", so no interval" if len(o.repeats) == 1 else "")
        for o in outcomes
        if len(o.repeats) < most
    ]
    fewer += ["the best is judged on the repeats that all have"] if fewer else []
    return "; ".join([f"Means of {most} repeats with 95% intervals", *fewer]) + "."
