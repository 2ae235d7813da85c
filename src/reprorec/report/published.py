"""The values that the papers print, under our names."""

import csv
from dataclasses import dataclass
from functools import cache

from reprorec.home import HOME
from reprorec.report.exhibits import Cell
from reprorec.report.manifest import Margins
from reprorec.report.run import Data, Key

OUR_NAMES = {
    "New Model": "decoupled",
    "with smoothing": "decoupled",
    "user default": "decoupled",
    "without smoothing": "decoupled-unsmoothed",
    "item default": "decoupled-item-default",
    "Mixture of Multinomials": "mixture",
    "G-PLSA": "gplsa",
    "UCM (Multinomial)": "ucm",
    "UCM (Gaussian)": "ucm-gaussian",
    "Bayesian UCM": "bucm",
    "URP": "urp-gibbs",
}
"""Any other is the paper's name in lower case."""


@dataclass(frozen=True)
class Published:
    exhibit: str
    dataset: str
    task: str
    model: str
    topics: int | None
    key: Key
    printed: str

    @property
    def value(self) -> float:
        return float(self.printed)

    def margin(self, margins: Margins) -> float:
        """How far ours may be. Precisions are small, so theirs scales with the published pair."""
        if self.key.is_error:
            return margins.match_error
        if self.key.metric == "precision":
            recall = _recalls()[self.dataset, self.model, self.key.k]
            return margins.match_recall * (self.value / recall if recall else 1)
        return margins.match_recall / (
            (self.key.k or 1) if self.key.metric == "us_precision" else 1
        )

    def key_in(self, data: Data) -> Key:
        """The Netflix curves name no number of candidates, so they take the run's."""
        if self.task == "ranking" and self.key.candidates is None:
            return self.key._replace(candidates=data.at_longest(self.key.metric).candidates)
        return self.key


def as_printed(number: str) -> Cell:
    return Cell(float(number), f",.{len(number.partition('.')[2])}f")


def _rows(name: str) -> list[dict[str, str]]:
    with (HOME / "reports" / "published" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _model(name: str) -> str:
    return OUR_NAMES.get(name, name.lower())


def _whole(text: str) -> int | None:
    return int(text) if text else None


@cache
def accuracies() -> list[Published]:
    values = []
    for row in _rows("jin2003_tables.csv"):
        key = Key("mae", int(row["train_users"]), int(row["given"]))
        place = f"Table {row['table']}", row["dataset"], "given_n"
        values.append(Published(*place, _model(row["row"]), None, key, row["mae"]))
    for row in _rows("barbieri2011_table2.csv"):
        place, model = ("Table 2", row["dataset"], "rating"), _model(row["model"])
        values.append(Published(*place, model, int(row["topics"]), Key("rmse"), row["rmse"]))
    for row in _rows("barbieri2011_figures.csv"):
        key = Key(row["metric"], candidates=_whole(row["candidates"]), k=int(row["k"]))
        place, model = (f"Figure {row['figure']}", row["dataset"], "ranking"), _model(row["model"])
        values.append(Published(*place, model, _whole(row["factors"]), key, row["value"]))
    return values


@cache
def _recalls() -> dict[tuple[str, str, int | None], float]:
    return {
        (p.dataset, p.model, p.key.k): p.value for p in accuracies() if p.key.metric == "recall"
    }


def printed_in(exhibit: str, data: Data) -> list[Published]:
    """Nothing, unless `data` is the set that the paper used there."""
    where = exhibit, data.name
    return [p for p in accuracies() if data.of_papers and (p.exhibit, p.dataset) == where]


def fit_times(data: Data) -> dict[str, dict[int, float]]:
    times: dict[str, dict[int, float]] = {}
    for row in _rows("barbieri2011_figure4.csv"):
        if data.of_papers and row["dataset"] == data.name:
            times.setdefault(_model(row["model"]), {})[int(row["topics"])] = float(row["seconds"])
    return times


def statistics(data: Data, part: str) -> dict[str, Cell]:
    return {
        row["statistic"]: as_printed(row["value"])
        for row in _rows("data_statistics.csv")
        if data.of_papers and (row["dataset"], row["part"]) == (data.name, part)
    }
