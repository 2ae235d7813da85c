"""The exhibits of Jin et al. (2003)."""

from itertools import groupby

from reprorec.report import scores, words
from reprorec.report.catalogue import JIN_MODELS, JIN_SETS, KINDS
from reprorec.report.exhibits import Cell, Chart, Line, Point, Row, Table, exactly
from reprorec.report.published import printed_in
from reprorec.report.run import Data, Outcome, Run

SUBJECTS = {
    4: "the decoupled model and the baselines",
    6: "the decoupled model without and with smoothing",
    8: "the decoupled model with the item default and with the user default",
}


def _number(first: int, data: Data) -> str:
    """The paper prints each table for MovieRating, and again for EachMovie."""
    return f"Table {first + (data.of_papers and data.name == JIN_SETS[1])}"


def _table(
    run: Run, data: Data, outcomes: list[Outcome], metric: str, number: str, title: str, about: str
) -> Table:
    keys, rows = data.settings(metric), []
    published = printed_in(number, data)
    for size, group in groupby(keys, lambda key: key.train_users):
        columns = [scores.column(run, outcomes, key, published) for key in group]
        for outcome, *cells in zip(outcomes, *columns, strict=True):
            name = Cell(outcome.trial.title)
            rows.append(Row([name, *cells], outcome.trial.model, f"{size} training users"))
    caption = f"{words.heading(metric)} of {about}. {words.repeats(outcomes)} {words.MARKS}"
    given = dict.fromkeys(f"{key.given} given" for key in keys)
    finding = scores.who_leads(outcomes, keys)
    return Table(title, caption, ["Model", *given], rows, "Training set", finding)


def paper_table(first: int, metric: str, run: Run, data: Data) -> Table:
    outcomes = scores.in_order(
        run, data, "given_n", KINDS[f"tables/jin-table-{first}"].models or ()
    )
    number = _number(first, data)
    title = words.numbered(number, data, data.of_papers and data.name in JIN_SETS)
    return _table(run, data, outcomes, metric, number, title, SUBJECTS[first])


def every_model(metric: str, run: Run, data: Data) -> Table:
    title, about = f"Every given-N model on {data.title}", "the paper's models and their variants"
    return _table(run, data, run.select(data, "given_n"), metric, "", title, about)


def mae_by_given(metric: str, run: Run, data: Data) -> Chart:
    outcomes, lines = scores.in_order(run, data, "given_n", JIN_MODELS), []
    published = {(p.model, p.key): p.value for p in printed_in(_number(4, data), data)}
    for size, group in groupby(data.settings(metric), lambda key: key.train_users):
        keys, panel = list(group), f"{size} training users"
        for outcome in outcomes:
            model, ours, theirs = outcome.trial.model, [], []
            for key in keys:
                x, where = key.given or 0, words.setting(key)
                if key in outcome:
                    ours.append(Point(x, outcome[key], where))
                if (model, key) in published:
                    theirs.append(Point(x, exactly(published[model, key]), where))
            lines.append(Line(model, outcome.trial.title, ours, False, panel))
            lines.append(Line(model, outcome.trial.title, theirs, True, panel))
    return Chart(
        f"{words.heading(metric)} against given items on {data.title}",
        f"The baselines and the decoupled model. {words.repeats(outcomes)}",
        "Given items",
        words.heading(metric),
        lines,
        ticks={n: str(n) for n in data.protocol("given_n").get("given", ())},
    )
