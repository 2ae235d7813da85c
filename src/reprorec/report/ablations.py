"""What one change does to one model: departures from the printed text, and our models' parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reprorec.evaluation.statistics import Estimate, estimate, holm
from reprorec.report import words
from reprorec.report.exhibits import Cell, Row, Table, count
from reprorec.report.run import Data, Key, Outcome, Run

_TEXTBOOK = "Eq. 13 divides by the weights of the item's raters only, as in textbooks"
VARIANTS = (
    ("given_n", "decoupled", "decoupled-as-printed", "both Eq. 12 and Eq. 4 are as printed"),
    ("given_n", "pcc", "pcc-raters", _TEXTBOOK),
    ("given_n", "vs", "vs-raters", _TEXTBOOK),
    (
        "rating",
        "bucm",
        "bucm-as-printed",
        "a prediction weighs communities by user only, as printed",
    ),
)
"""Readings that run as models of their own: task, base, variant and the change."""


@dataclass(frozen=True)
class Change:
    kind: str
    task: str
    base: Outcome
    changed: Outcome
    words: str

    def on_same_repeats(self, keys: Sequence[Key]) -> tuple[Estimate, Estimate, Estimate] | None:
        """The base, the changed model and their difference, as means over `keys`."""
        base, changed = self.base.average(keys), self.changed.average(keys)
        if not (shared := sorted(base.keys() & changed.keys())):
            return None
        before, after = (estimate(values[n] for n in shared) for values in (base, changed))
        return before, after, estimate(changed[n] - base[n] for n in shared)


def changes(run: Run, data: Data) -> Iterator[Change]:
    for changed in run.outcomes:
        if changed.trial.dataset == data.name and (ablation := changed.trial.ablation):
            bases = run.by_model(data, ablation.task)
            if ablation.kind == "part":
                bases |= run.by_model(data, ablation.task, ("beyond",))
            if base := bases.get(ablation.model):
                yield Change(ablation.kind, ablation.task, base, changed, ablation.change)
    for task, model, variant, change in VARIANTS:
        found = run.by_model(data, task)
        if model in found and variant in found:
            yield Change("departure", task, found[model], found[variant], change)


def _table(run: Run, kinds: Sequence[str], title: str, about: str) -> Table:
    rows = []
    for data in run.data.values():
        for change in sorted(changes(run, data), key=lambda c: (c.task, c.base.trial.title)):
            keys = data.headline(change.task)
            if change.kind not in kinds or not (means := change.on_same_repeats(keys)):
                continue
            (before, after, effect), trial = means, change.base.trial
            gaps = run.differences(change.changed, change.base)
            p_values = holm([gaps[key].p_differs for key in keys if key in gaps])
            significant = sum(p < run.margins.significance for p in p_values)
            cells = [
                *map(Cell, (trial.title, words.capital(change.words))),
                Cell(words.heading(keys[0].metric)),
                *(Cell(before.mean, ".4f"), Cell(after.mean, ".4f")),
                *(Cell(effect.mean, "+z.4f", effect.half), count(effect.repeats)),
                Cell(f"{significant} of {len(keys)}"),
            ]
            rows.append(Row(cells, trial.model, data.title))
    caption = (
        f"{about} Both sides are measured on the same repeats; one repeat has no interval. MAE is "
        "the mean over the given-N settings. The last column counts the settings in which the "
        "effect is significant over users."
    )
    columns = ["Model", "Change", "Metric", "Ours", "Changed", "Effect", "Repeats", "Significant"]
    return Table(title, caption, columns, rows, "Data", prose=["Change"])


def departures(run: Run) -> Table:
    about = "Each row replaces our reading of a model with another."
    return _table(run, ("departure", "cause"), "Departures from the printed text", about)


def parts(run: Run) -> Table:
    return _table(run, ("part",), "What each part adds", "Each row changes one part of a model.")
