"""What ran, on which data, where, and what did not."""

import shutil
import subprocess
from collections import defaultdict
from importlib.metadata import version

from reprorec.evaluation.statistics import estimate
from reprorec.home import HOME, VERSION
from reprorec.models.registry import MODELS
from reprorec.report import words
from reprorec.report.catalogue import AS_PUBLISHED
from reprorec.report.exhibits import Cell, Row, Table, count
from reprorec.report.published import statistics
from reprorec.report.run import Data, Key, Run

NEEDED_BY = {
    "movierating": "Tables 4, 6 and 8",
    "eachmovie": "Tables 5, 7 and 9",
    "ml-1m": "Table 2 and Figures 2a to 2d, 3 and 4",
    "netflix": "Figures 2e to 2h",
}
STATISTICS = {
    "levels": ("Levels", "d"),
    "users": ("Users", ",d"),
    "items": ("Items", ",d"),
    "ratings": ("Ratings", ",d"),
    "ratings_per_user": ("Ratings a user", ",.2f"),
    "ratings_per_item": ("Ratings an item", ",.2f"),
    "sparseness": ("Sparseness", ".4f"),
}


def code() -> str:
    release = f"reprorec {VERSION}"
    if not (HOME / ".git").exists() or not shutil.which("git"):
        return release
    command = ["git", "describe", "--always", "--abbrev=12", "--exclude=*"]
    command.append("--dirty= with uncommitted changes")
    commit = subprocess.run(command, cwd=HOME, capture_output=True, text=True).stdout.strip()
    return f"{release}, commit {commit}" if commit else release


def machines(run: Run) -> list[str]:
    return sorted({f"{job['usage']['processor']}, {job['usage']['system']}" for job in run.jobs})


def versions(run: Run) -> list[str]:
    used = {pair for job in run.jobs for pair in job["usage"]["versions"].items()}
    used |= {(name, version(name)) for name in ("matplotlib", "pandas", "scipy")}
    used |= set(run.manifest.versions.items())
    return [f"{name} {number}" for name, number in sorted(used)]


def missing(data: Data) -> str:
    lost = f", so {NEEDED_BY[data.name]} lack our values" if data.of_papers else ""
    return f"{data.title} is missing{lost}. {data.source.missing}"


def failures(run: Run) -> list[str]:
    failed = []
    for trial in run.manifest.trials:
        data = run.data[trial.dataset]
        for path in (path for path in trial.results if not path.exists()):
            reason = run.manifest.failures.get(path) or "its job left no result"
            reason = reason.removeprefix(f"{trial.dataset}, {trial.experiment}, {trial.model}: ")
            name = trial.title + (
                "" if trial.experiment in AS_PUBLISHED else f" ({trial.experiment})"
            )
            failed.append(f"{name} failed on {data.title}: {reason}")
    return list(dict.fromkeys(failed))


def changed_models(run: Run) -> str:
    """A warning if the config changes the settings behind the verdicts."""
    config = run.manifest.config
    names = [words.title_of(name) for name in config.get("settings") or () if name in MODELS]
    if config.get("max_steps") and not run.is_quick:
        names.append("every iterative model")
    return f"This run changes the settings of {words.listing(names)}." if names else ""


def warnings(run: Run) -> list[str]:
    """What makes a data set's numbers mean less than they seem to."""
    return [
        f"{data.title}: {warning}"
        for data in run.data.values()
        for split in data.splits.values()
        for warning in split.get("warnings", ())
    ]


def notes(run: Run) -> list[str]:
    """What the data could not support, and what the readers, the splits and the jobs remarked."""
    of_data = [
        (data, note)
        for data in run.data.values()
        for part in (data.summary, *data.splits.values())
        for note in (*part.get("left_out", ()), *part.get("notes", ()))
    ]
    said, left_out = {note for _, note in of_data}, run.manifest.left_out
    found = [f"{d.title}: {n}" for d, n in of_data if not any(n in text for text in left_out)]
    found += [note for job in run.jobs for note in job.get("notes", ()) if note not in said]
    return list(dict.fromkeys([*left_out, *found]))


def _statistics(run: Run, protocol: str, names: list[str], title: str, caption: str) -> Table:
    rows = []
    for data in run.data.values():
        parts = data.splits.get(protocol, {}).get("first_repeat", {})
        for part, counts in sorted(parts.items(), reverse=True):
            users, items, ratings = counts["users"], counts["items"], counts["ratings"]
            ours = counts | {
                "levels": len(data.summary["levels"]),
                "ratings_per_user": ratings / users,
                "ratings_per_item": ratings / items,
                "sparseness": 1 - ratings / (users * items),
            }
            theirs = {name: {"published": cell} for name, cell in statistics(data, part).items()}
            cells = [Cell(ours[n], STATISTICS[n][1], beside=theirs.get(n, {})) for n in names]
            name = data.title + {"all": "", "train": ", training", "test": ", test"}[part]
            rows.append(Row([Cell(name), *cells]))
    columns = ["Data", *(STATISTICS[name][0] for name in names)]
    return Table(title, caption, columns, rows)


def given_n_data(run: Run) -> Table:
    names = ["levels", "users", "items", "ratings_per_user"]
    caption = "The users who take part in the first repeat, and the items that they rated."
    return _statistics(run, "given_n", names, "Table 3. The given-N data", caption)


def holdout_data(run: Run) -> Table:
    caption = "The first repeat's split. Users and items count where they have a rating."
    return _statistics(run, "holdout", list(STATISTICS)[1:], "The hold-out data", caption)


def cold_ratings(run: Run) -> Table:
    rows = []
    for data in run.data.values():
        cold = defaultdict[Key, dict[int, float]](dict)
        for outcome in (o for o in run.outcomes if o.trial.dataset == data.name):
            for key in (*data.settings("cold_ratings"), Key("cold_ratings")):
                cold[key] |= outcome.values.get(key, {})
        for key in filter(cold.get, cold):
            where, fallback = "hold-out", "the user's mean, else the item's"
            if key.given:
                where, fallback = words.setting(key), "the model's own answer, else the user's mean"
            mean = Cell(estimate(cold[key].values()).mean, ",.1f")
            rows.append(Row([Cell(where), mean, Cell(fallback)], group=data.title))
    caption = (
        "Test ratings whose item or user has no training rating, as a mean over the repeats. "
        "They are predicted by the fallback, and count in every error."
    )
    columns = ["Setting", "Ratings", "Fallback"]
    return Table("Cold ratings", caption, columns, rows, "Data", prose=["Fallback"])


def stages(run: Run) -> Table:
    by_stage, rows = defaultdict(list), []
    for job in run.jobs:
        by_stage[job["usage"]["stage"]].append(job["usage"])
    for stage, jobs in by_stage.items():
        slowest = max(jobs, key=lambda job: job["seconds"])
        seconds = Cell(sum(job["seconds"] for job in jobs), ",.1f")
        sizes = count(len(jobs)), seconds, count(max(job["peak_mb"] for job in jobs))
        rows.append(
            Row([Cell(stage), *sizes, Cell(slowest["label"]), Cell(slowest["seconds"], ",.1f")])
        )
    columns = ["Stage", "Jobs", "Seconds", "Peak MB", "Slowest job", "Its seconds"]
    caption = "Wall time summed over a stage's jobs, and the memory of its largest."
    return Table("Time and memory", caption, columns, rows, prose=["Slowest job"])
