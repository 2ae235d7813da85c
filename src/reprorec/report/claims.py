"""The papers' eight claims, each as the comparisons that it covers on one data set."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from reprorec.evaluation.statistics import Difference, contrast
from reprorec.report import words
from reprorec.report.catalogue import BARBIERI_SETS, CURVES, JIN_SETS
from reprorec.report.run import Data, Key, Outcome, Run

BASELINES = ("pcc", "vs", "pd")
TEXTBOOK = ("pcc-raters", "vs-raters", "pd")
NETFLIX_RIVALS = ("item-avg", "top-pop", "pure-svd", "lda", "plsa")
RANKING_RIVALS = (*NETFLIX_RIVALS, "urp-gibbs", "ucm")
UCMS, OTHER_RATERS = (
    ("ucm", "ucm-gaussian"),
    ("mixture", "gplsa", "urp-boosted", "urp-gibbs", "pmf"),
)


@dataclass(frozen=True)
class Comparison:
    part: str
    """How the verdict's sentence counts it, with `{}` for "3 of 4"."""
    against: str
    where: str
    needs: str
    value: float
    half: float | None = None
    p: float | None = None
    """None if `met` is a plain fact and no test."""
    met: bool = True
    case: str = ""
    """Comparisons of one case stand or fall together, as "the best" needs them all."""
    own: bool = False
    """Against the user's model, of which the paper claims nothing."""


class Bench:
    """One data set's results for one task. It notes the models that a claim finds absent."""

    def __init__(self, run: Run, data: Data, task: str) -> None:
        self.run, self.data, self.margins = run, data, run.margins
        self.found = run.by_model(data, task)
        self.absent: list[str] = []

    def pairs(
        self, model: str, rivals: Sequence[str], own: bool = True
    ) -> list[tuple[Outcome, Outcome]]:
        self.absent += [name for name in (model, *rivals) if name not in self.found]
        others = [self.found[name] for name in rivals if name in self.found]
        others += [o for o in self.found.values() if own and o.trial.own]
        return [(self.found[model], other) for other in others if model in self.found]

    def gaps(
        self, model: str, rivals: Sequence[str], keys: Sequence[Key], own: bool = True
    ) -> Iterator[tuple[Outcome, Key, Difference]]:
        for hero, rival in self.pairs(model, rivals, own):
            differences = self.run.differences(hero, rival)
            yield from ((rival, key, differences[key]) for key in keys if key in differences)

    def wins(
        self, part: str, model: str, rivals: Sequence[str], keys: Sequence[Key], best: bool = False
    ) -> Iterator[Comparison]:
        for rival, key, gap in self.gaps(model, rivals, keys):
            where = words.setting(key) + (", rounded" if key.metric == "mae_rounded" else "")
            yield _ahead(part, rival, where, gap, key.is_error, where if best else "")


def _ahead(
    part: str, rival: Outcome, where: str, gap: Difference, lower: bool = True, case: str = ""
) -> Comparison:
    needs, met = ("below 0", gap.value < 0) if lower else ("above 0", gap.value > 0)
    test = gap.value, gap.half, gap.p_differs, met
    return Comparison(part, rival.trial.title, where, needs, *test, case, rival.trial.own)


def _beats_baselines(bench: Bench) -> Iterator[Comparison]:
    plain, rounded = bench.data.settings("mae"), bench.data.settings("mae_rounded")
    yield from bench.wins("wins {} comparisons as published", "decoupled", BASELINES, plain)
    yield from bench.wins("{} against the textbook forms", "decoupled", TEXTBOOK, rounded)


def _least_beats_most(bench: Bench) -> Iterator[Comparison]:
    keys = bench.data.settings("mae")
    for hero, rival in bench.pairs("decoupled", BASELINES) if len(keys) > 1 else ():
        (least, *_, most), (ours, theirs) = keys, bench.run.paired(hero, rival)
        if least in ours and most in theirs and (gap := contrast([ours[least]], [theirs[most]])):
            where = f"{least.train_users}/{least.given} against {most.train_users}/{most.given}"
            yield _ahead("wins {} comparisons", rival, f"training users/given: {where}", gap)


def _smoothing_helps(bench: Bench) -> Iterator[Comparison]:
    keys, rival = bench.data.settings("mae"), ["decoupled-unsmoothed"]
    for other, key, gap in bench.gaps("decoupled", rival, keys, own=False):
        yield _ahead("helps in {} settings", other, words.setting(key), gap)
    for hero, other in bench.pairs("decoupled", rival, own=False):
        smooth, rough = bench.run.paired(hero, other)
        for key in keys:
            few = key._replace(given=keys[0].given)
            if key == few or key not in smooth or few not in smooth:
                continue
            if more := contrast([smooth[few], rough[key]], [rough[few], smooth[key]]):
                where = f"{key.train_users} training users: gap at {few.given} less at {key.given}"
                yield _ahead(f"most at {few.given} given in {{}} comparisons", other, where, more)


def _defaults_are_equal(bench: Bench) -> Iterator[Comparison]:
    margin, keys = bench.margins.equivalence, bench.data.settings("mae")
    for rival, key, gap in bench.gaps("decoupled", ["decoupled-item-default"], keys, own=False):
        part, needs = f"shown to be within {margin:g} MAE in {{}} settings", f"within ±{margin:g}"
        test = gap.value, gap.half, gap.p_within(margin)
        yield Comparison(part, rival.trial.title, words.setting(key), needs, *test)


def _ranking_rivals(data: Data) -> Sequence[str]:
    return NETFLIX_RIVALS if data.of_papers and data.name == "netflix" else RANKING_RIVALS


def _ranks_best(bench: Bench) -> Iterator[Comparison]:
    keys = [bench.data.at_longest(metric) for metric in CURVES.values()]
    return bench.wins("wins {} comparisons", "bucm", _ranking_rivals(bench.data), keys, best=True)


def _keeps_its_lead(bench: Bench) -> Iterator[Comparison]:
    keys = [
        bench.data.at_longest(metric)._replace(candidates=size)
        for metric in ("us_recall", "us_precision")
        for size in bench.data.protocol("holdout").get("candidates", ())
    ]
    return bench.wins("wins {} comparisons", "bucm", _ranking_rivals(bench.data), keys, best=True)


def _predicts_well(bench: Bench) -> Iterator[Comparison]:
    margin, keys = bench.margins.rmse_close, [Key("rmse")]
    for rival, _, gap in bench.gaps("bucm", UCMS, keys, own=False):
        yield _ahead("beats {} forms of UCM", rival, "RMSE", gap)
    for rival, _, gap in bench.gaps("bucm", OTHER_RATERS, keys):
        part, needs = "is close to {} other models", f"below {margin:g}"
        test = gap.value, gap.half, gap.p_below(margin)
        yield Comparison(part, rival.trial.title, "RMSE", needs, *test, own=rival.trial.own)


def _costs_little(bench: Bench) -> Iterator[Comparison]:
    limit, key = bench.margins.time_ratio, Key("fit_seconds")
    timed = bench.run.select(bench.data, "timing", ("topics-sweep",))
    seconds = {(o.trial.model, o.trial.topics): o[key].mean for o in timed if key in o}
    ratios = {
        k: bucm / urp
        for (model, k), bucm in seconds.items()
        if model == "bucm" and (urp := seconds.get(("urp-gibbs", k)))
    }
    for k, ratio in ratios.items():
        span = " to ".join(dict.fromkeys(f"{end(ratios.values()):.2f}" for end in (min, max)))
        part = f"takes {span} times as long, within {limit:g} in {{}} comparisons"
        where, needs = f"ratio of fit times, K = {k}", f"at most {limit:g}"
        yield Comparison(part, "URP-Gibbs", where, needs, ratio, met=ratio <= limit)


@dataclass(frozen=True)
class Claim:
    number: int
    statement: str
    task: str
    datasets: Sequence[str]
    """Those on which the paper makes it."""
    exhibit: str
    comparisons: Callable[[Bench], Iterator[Comparison]]

    def is_about(self, data: Data) -> bool:
        """Whether its paper used `data`."""
        return data.of_papers and data.name in (
            JIN_SETS if self.task == "given_n" else BARBIERI_SETS
        )

    @property
    def paper(self) -> str:
        return "Jin et al. (2003)" if self.task == "given_n" else "Barbieri et al. (2011)"


_JIN, _MOVIELENS = ("given_n", JIN_SETS), BARBIERI_SETS[:1]
CLAIMS = (
    Claim(
        1,
        "The decoupled model beats PCC, VS and PD everywhere, even their textbook forms, rounded.",
        *_JIN,
        "tables/jin-table-4",
        _beats_baselines,
    ),
    Claim(
        2,
        "With the least information it beats the others with the most.",
        *_JIN,
        "tables/jin-table-4",
        _least_beats_most,
    ),
    Claim(
        3,
        "Smoothing helps, and most with the fewest given items.",
        *_JIN,
        "tables/jin-table-6",
        _smoothing_helps,
    ),
    Claim(
        4,
        "The user default and the item default do equally well.",
        *_JIN,
        "tables/jin-table-8",
        _defaults_are_equal,
    ),
    Claim(
        5,
        "BUCM has the best precision and recall, of both kinds.",
        "ranking",
        BARBIERI_SETS,
        "tables/ranking",
        _ranks_best,
    ),
    Claim(
        6,
        "It has that lead at every number of candidates.",
        "ranking",
        _MOVIELENS,
        "figures/figure-3a",
        _keeps_its_lead,
    ),
    Claim(
        7,
        "Its RMSE is better than UCM's and close to the other probabilistic models'.",
        "rating",
        _MOVIELENS,
        "tables/barbieri-table-2",
        _predicts_well,
    ),
    Claim(
        8,
        "It costs little more time than URP.",
        "timing",
        _MOVIELENS,
        "figures/figure-4",
        _costs_little,
    ),
)
