"""A verdict on each claim: on the papers' own data, and apart from that on each other data set."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from reprorec.data.catalogue import SOURCES
from reprorec.evaluation.statistics import holm
from reprorec.report import words
from reprorec.report.claims import CLAIMS, Bench, Claim, Comparison
from reprorec.report.exhibits import Cell, Row, Table, count
from reprorec.report.run import Data, Run

HOLDS, IN_PART, FAILS, UNTESTED = "holds", "holds in part", "does not hold", "not tested"
PAPERS_DATA = "the papers’ data"


@dataclass(frozen=True)
class Check:
    data: Data
    comparison: Comparison
    """With its p-value corrected."""
    passed: bool
    reversed: bool
    """The difference is significant the other way."""


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    checks: Sequence[Check]
    absent: Sequence[str]
    """The models that it names and that have no results."""
    lacking: Sequence[str]
    """The data sets that it covers and that have no results."""

    @property
    def counted(self) -> list[Check]:
        return [check for check in self.checks if not check.comparison.own]

    @property
    def status(self) -> str:
        cases = defaultdict(list)
        for n, check in enumerate(self.counted):
            cases[check.data.name, check.comparison.case or n].append(check.passed)
        held = [all(case) for case in cases.values()]
        if not held:
            return UNTESTED
        return HOLDS if all(held) and not self.absent else IN_PART if any(held) else FAILS

    @property
    def sentence(self) -> str:
        if not self.counted:
            lacks = [*self.absent] or [*self.lacking]
            return f"No results for {words.listing(lacks)}." if lacks else "Nothing to compare."
        total = Counter(check.comparison.part for check in self.counted)
        passed = Counter(check.comparison.part for check in self.counted if check.passed)
        counts = ", ".join(part.format(f"{passed[part]} of {n}") for part, n in total.items())
        sentences = [f"{words.capital(counts)}."]
        if len({check.comparison.against for check in self.counted}) > 1:
            ahead = dict.fromkeys(c.comparison.against for c in self.counted if c.reversed)
            failed = dict.fromkeys(c.comparison.against for c in self.counted if not c.passed)
            if ahead:
                sentences.append(f"Loses to {'; '.join(ahead)}.")
            if others := [rival for rival in failed if rival not in ahead]:
                sentences.append(f"Not shown against {'; '.join(others)}.")
        if self.absent:
            sentences.append(f"Not compared: {words.listing(self.absent)}.")
        if self.lacking:
            sentences.append(f"Not tested on {words.listing(self.lacking)}.")
        return " ".join(sentences)


def judge(run: Run, claim: Claim, datasets: Sequence[Data], covers: Sequence[str] = ()) -> Verdict:
    """Holm's correction runs over the claim's comparisons, and apart over the user's models'."""
    found, absent = list[tuple[Data, Comparison]](), list[str]()
    for data in datasets:
        bench = Bench(run, data, claim.task)
        found += [(data, comparison) for comparison in claim.comparisons(bench)]
        absent += map(words.title_of, bench.absent if bench.found else ())
    checks = []
    for own in (False, True):
        family = [(data, c) for data, c in found if c.own == own]
        corrected = iter(holm([c.p for _, c in family if c.p is not None]))
        for data, comparison in family:
            p = None if comparison.p is None else next(corrected)
            clear, met = p is None or p < run.margins.significance, comparison.met
            checks.append(Check(data, replace(comparison, p=p), clear and met, clear and not met))
    tested = {data.name for data, _ in found}
    lacking = [SOURCES[name].title for name in covers if name not in tested]
    return Verdict(claim, checks, absent, lacking)


@lru_cache(1)
def verdicts(run: Run) -> list[tuple[Data | None, list[Verdict]]]:
    """On the papers' data (None) if the run has any, then on each other set."""
    scopes = list[tuple[Data | None, list[Verdict]]]()
    if theirs := [data for data in run.data.values() if data.of_papers]:
        covered = [(claim, [d for d in theirs if d.name in claim.datasets]) for claim in CLAIMS]
        scopes.append((None, [judge(run, claim, sets, claim.datasets) for claim, sets in covered]))
    for data in run.data.values():
        judged = [judge(run, claim, [data]) for claim in CLAIMS if not claim.is_about(data)]
        papers = {verdict.claim.paper for verdict in judged if verdict.counted}
        if papers:
            scopes.append((data, [verdict for verdict in judged if verdict.claim.paper in papers]))
    return scopes


def scope_title(data: Data | None) -> str:
    return data.title if data else PAPERS_DATA


def tally(judged: Sequence[Verdict]) -> str:
    n = Counter(verdict.status for verdict in judged)
    forms = {
        HOLDS: ("holds", "hold"),
        IN_PART: ("holds in part", "hold in part"),
        FAILS: ("does not hold", "do not hold"),
        UNTESTED: ("is not tested", "are not tested"),
    }
    counts = [f"{n[status]} {verbs[n[status] > 1]}" for status, verbs in forms.items() if n[status]]
    return f"Of {len(judged)} claims, {words.listing(counts)}."


def stand_ins(verdict: Verdict) -> list[str]:
    return list(dict.fromkeys(c.data.source.title for c in verdict.counted if c.data.stand_in))


def verdict_table(run: Run) -> Table:
    rows = []
    for data, judged in verdicts(run):
        for v in judged:
            note = f" Stand-in: {words.listing(stand_ins(v))}." if stand_ins(v) else ""
            cells = map(Cell, (v.claim.statement, v.status, v.sentence + note))
            rows.append(Row([count(v.claim.number), *cells], group=f"On {scope_title(data)}"))
    columns = ["No.", "Claim", "Verdict", "Evidence"]
    caption = "Claims 1 to 4 are of Jin et al. (2003), 5 to 8 of Barbieri et al. (2011)."
    return Table("Verdicts", caption, columns, rows, "Data", prose=["Claim", "Evidence"])


def evidence(judged: Sequence[Verdict]) -> Table:
    rows = []
    for number, check in ((v.claim.number, check) for v in judged for check in v.checks):
        c, group = check.comparison, f"Claim {number} on {check.data.title}"
        value = Cell(c.value, ".2f" if c.p is None else "+.4f", c.half)
        p = Cell(c.p, ".4f", floor=0.0001)
        outcome = "yes" if check.passed else "the reverse" if check.reversed else "no"
        outcome += ", not counted" if c.own else ""
        met = Cell(outcome, mark="" if check.passed else "off")
        rows.append(Row([Cell(c.against), Cell(c.where), value, Cell(c.needs), p, met], "", group))
    caption = (
        "The paper's model less the other, paired by user, with its uncorrected 95% interval and "
        "Holm's p-value. Comparisons with your own models count toward no verdict."
    )
    columns = ["Against", "Setting", "Difference", "Must be", "p", "Shown"]
    return Table("The evidence for the verdicts", caption, columns, rows, "Data")


def evidence_table(run: Run) -> Table:
    return evidence([verdict for _, judged in verdicts(run) for verdict in judged])
