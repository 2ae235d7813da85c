"""The names of the report's figures and tables, and the trials that each needs. Light."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from reprorec.errors import ReprorecError, unknown
from reprorec.report.manifest import Trial

JIN_SETS, BARBIERI_SETS = ("movierating", "eachmovie"), ("ml-1m", "netflix")
PAPER_SETS = JIN_SETS + BARBIERI_SETS
AS_PUBLISHED = ("given-n", "holdout")
"""The experiments that have the papers' settings."""
JIN_MODELS = ("pcc", "vs", "pd", "decoupled")
SAMPLERS = ("bucm", "lda", "urp-gibbs")
CURVES = {"a": "us_recall", "b": "us_precision", "c": "recall", "d": "precision"}


def slug(name: str) -> str:
    """`name` as part of a file name. Only a changed name has `--`, so none can collide."""
    if len(name) <= 40 and re.fullmatch(r"[a-z0-9]+([-_][a-z0-9]+)*", name):
        return name
    letters = "-".join(re.findall(r"[a-z0-9]+", name.lower()))[:24].strip("-") or "x"
    return f"{letters}--{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:8]}"


@dataclass(frozen=True)
class Kind:
    """An exhibit, which is made once for each data set unless it is `whole`."""

    experiments: tuple[str, ...]
    task: str | None = None
    models: tuple[str, ...] | None = None
    """Besides the user's own; None means all."""
    numbers: dict[str, str] = field(default_factory=dict)
    """Its names on the papers' own data sets."""
    whole: bool = False
    only: tuple[str, ...] | None = None
    """The data sets that a whole exhibit uses; None means all."""
    changes: tuple[str, ...] = ("departure", "cause")
    """The kinds of ablation that it shows, if it shows any."""

    def wants(self, trial: Trial) -> bool:
        return (
            trial.experiment in self.experiments
            and (trial.ablation is None or trial.ablation.kind in self.changes)
            and (self.task is None or self.task in trial.tasks)
            and (self.models is None or trial.model in self.models or trial.own)
        )


def _jin(number: int, *models: str) -> dict[str, Kind]:
    return {
        f"{start}-{number}": Kind(
            ("given-n",),
            "given_n",
            models,
            {name: f"{start}-{number + n}" for n, name in enumerate(JIN_SETS)},
        )
        for start in ("tables/jin-table", "tables/rounded-jin-table")
    }


def _barbieri(stem: str, experiment: str, task: str, **more: str) -> dict[str, Kind]:
    return {stem: Kind((experiment,), task, numbers={"ml-1m": stem} | more)}


_ALL = (*AS_PUBLISHED, "topics-sweep", "beyond", "ablation")
_FOR_CLAIMS = (*AS_PUBLISHED, "topics-sweep")
KINDS: dict[str, Kind] = {
    **_jin(4, *JIN_MODELS),
    **_jin(6, "decoupled-unsmoothed", "decoupled"),
    **_jin(8, "decoupled-item-default", "decoupled"),
    "tables/given-n": Kind(("given-n",), "given_n"),
    "tables/rounded-given-n": Kind(("given-n",), "given_n"),
    "figures/mae-by-given": Kind(("given-n",), "given_n", JIN_MODELS),
    "figures/rounded-mae-by-given": Kind(("given-n",), "given_n", JIN_MODELS),
    **_barbieri("tables/barbieri-table-2", "holdout", "rating"),
    **_barbieri("figures/figure-2a", "holdout", "ranking", netflix="figures/figure-2e"),
    **_barbieri("figures/figure-2b", "holdout", "ranking", netflix="figures/figure-2f"),
    **_barbieri("figures/figure-2c", "holdout", "ranking", netflix="figures/figure-2g"),
    **_barbieri("figures/figure-2d", "holdout", "ranking", netflix="figures/figure-2h"),
    **_barbieri("figures/figure-3a", "holdout", "ranking"),
    **_barbieri("figures/figure-3b", "holdout", "ranking"),
    **_barbieri("figures/figure-4", "topics-sweep", "timing"),
    "tables/ranking": Kind(("holdout",), "ranking"),
    "tables/communities": Kind(("holdout",), "ranking", ("bucm",)),
    "figures/convergence": Kind(("holdout",), "ranking", SAMPLERS),
    "figures/sweep-rating": Kind(("topics-sweep", "holdout"), "rating"),
    "figures/sweep-ranking": Kind(("topics-sweep", "holdout"), "ranking"),
    **{
        f"{stem}-{task.replace('_', '-')}": Kind((*AS_PUBLISHED, "beyond"), task)
        for task in ("given_n", "rating", "ranking")
        for stem in ("tables/beyond", "figures/activity", "figures/cost")
    },
    "tables/jin-table-3": Kind((), whole=True),
    "tables/barbieri-data": Kind((), whole=True),
    "tables/verdicts": Kind(_FOR_CLAIMS, whole=True),
    "tables/evidence": Kind(_FOR_CLAIMS, whole=True),
    "figures/measured-vs-published": Kind(AS_PUBLISHED, whole=True, only=PAPER_SETS),
    "tables/agreement": Kind(AS_PUBLISHED, whole=True, only=PAPER_SETS),
    "tables/published-values": Kind((*AS_PUBLISHED, "ablation"), whole=True, only=PAPER_SETS),
    "tables/differences": Kind((*AS_PUBLISHED, "ablation"), whole=True, only=PAPER_SETS),
    "tables/departures": Kind((*AS_PUBLISHED, "ablation"), whole=True),
    "tables/parts": Kind(("beyond", "ablation"), whole=True, changes=("part",)),
    "tables/cold-ratings": Kind(AS_PUBLISHED, models=("decoupled", "top-pop"), whole=True),
    "tables/reference": Kind((*AS_PUBLISHED, "beyond"), whole=True),
    "tables/stages": Kind(_ALL, whole=True, changes=("departure", "cause", "part")),
}


def name_of(stem: str, dataset: str | None) -> str:
    if dataset is None:
        return stem
    return KINDS[stem].numbers.get(dataset) or f"{stem}-{slug(dataset)}"


def exhibits(datasets: Sequence[str]) -> dict[str, tuple[str, str | None]]:
    """The kind and the data set of each name."""
    return {
        name_of(stem, dataset): (stem, dataset)
        for stem, kind in KINDS.items()
        for dataset in ([None] if kind.whole else datasets)
    }


@dataclass(frozen=True)
class Needs:
    datasets: tuple[str, ...]
    kind: Kind

    def wants(self, trial: Trial) -> bool:
        return trial.dataset in self.datasets and self.kind.wants(trial)


def needs(exhibit: str, datasets: Sequence[str]) -> Needs:
    """What `exhibit`, such as `figures/figure-2a`, needs from a run on `datasets`."""
    known = exhibits([*PAPER_SETS, *datasets])
    if exhibit not in known:
        raise ReprorecError(unknown("figure or table", exhibit, known))
    stem, dataset = known[exhibit]
    kind = KINDS[stem]
    shown = kind.only if dataset is None else (dataset,)
    used = tuple(name for name in datasets if shown is None or name in shown)
    if shown and not used:
        raise ReprorecError(f"{exhibit} needs {' or '.join(shown)}: add it to `datasets`")
    return Needs(used, kind)
