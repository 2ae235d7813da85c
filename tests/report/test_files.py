import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from report.made_up import MadeUp, write_report

from reprorec.errors import ReprorecError
from reprorec.report.catalogue import needs
from reprorec.report.exports import PACKAGES

COLUMNS = (
    "experiment,dataset,model,train_users,given,topics,candidates,k,metric,repeat,value,stand_in"
)


def test_results_follow_the_contract(written):
    path = written.folder / "reports/results.csv"
    assert path.read_text("utf-8").partition("\n")[0] == COLUMNS
    cells = pd.read_csv(path, dtype=str, keep_default_na=False)
    assert not cells.duplicated(COLUMNS.split(",")[:10]).any()
    assert cells.iloc[:, 3:8].stack().str.fullmatch(r"\d*").all()
    assert cells.value.astype(float).notna().all()
    assert (cells.stand_in == cells.dataset.map(lambda d: str(d != "ml-1m").lower())).all()


def test_the_listed_files_are_those_written(written):
    found = [path for path in (written.folder / "reports").rglob("*") if path.is_file()]
    assert sorted(found) == sorted(written.folder / name for name in written.files)
    assert (written.folder / "reports/report.html").stat().st_size < 5_000_000


def test_no_exported_cell_is_a_formula(papers):
    for path in (papers.folder / "reports").rglob("*.csv"):
        assert not pd.read_csv(path, dtype=str).stack().str.startswith("=").any()
    assert "'=1+1" in (papers.folder / "reports/tables/ranking-ml-1m.csv").read_text("utf-8")


def test_the_latex_tables_compile_and_fit_the_page(written, program, tmp_path):
    tables = sorted((written.folder / "reports/tables").glob("*.tex"))
    body = "".join(rf"\input{{{Path(shutil.copy(t, tmp_path)).name}}}\clearpage" for t in tables)
    start = rf"\documentclass{{article}}\usepackage[margin=2cm]{{geometry}}{PACKAGES}"
    (tmp_path / "all.tex").write_text(rf"{start}\begin{{document}}{body}\end{{document}}")
    command = [program("pdflatex"), "-halt-on-error", "-interaction=nonstopmode", "-draftmode"]
    done = subprocess.run([*command, "all.tex"], cwd=tmp_path, capture_output=True)
    log = done.stdout.decode(errors="replace")
    assert len(tables) > 10
    assert done.returncode == 0, log[-2000:]
    assert not re.findall(r"Overfull \\hbox.*|Float too large.*", log)


def test_exports_carry_their_own_warnings(papers, generated):
    def text(run, pattern):
        return next((run.folder / "reports").glob(pattern)).read_text("utf-8")

    assert "EachMovie (stand-in)" in text(papers, "tables/jin-table-5.tex")
    assert "EachMovie (stand-in)" in text(papers, "tables/jin-table-5.csv")
    assert ">EachMovie (stand-in)</text>" in text(papers, "figures/mae-by-given-*.svg")
    assert "Published values only" in text(papers, "figures/figure-2e.svg")
    assert "Smoke test" in text(generated, "figures/figure-2a-*.svg")
    assert "Smoke test" in text(generated, "tables/barbieri-table-2-*.tex")


@pytest.mark.parametrize(
    "name", ["figures/figure-2a", "tables/jin-table-5", "tables/parts", "tables/verdicts"]
)
def test_an_exhibit_alone_is_the_same_as_in_the_report(papers, name, tmp_path, monkeypatch):
    needed = needs(name, [data.name for data in papers.manifest.datasets])
    trials = tuple(filter(needed.wants, papers.manifest.trials))
    monkeypatch.chdir(tmp_path)
    files = write_report(papers.manifest.model_copy(update={"trials": trials}), exhibit=name)[
        "files"
    ]
    assert len(files) == len(list(tmp_path.rglob("*.*"))) == 2
    for file in files:
        assert Path(file).read_bytes() == (papers.folder / file).read_bytes()


def test_an_exhibit_with_nothing_to_show_says_why(papers):
    with pytest.raises(ReprorecError, match=r"nothing to show.*Put it here"):
        write_report(papers.manifest, exhibit="tables/ranking-netflix")


def test_the_closing_lines_tell_what_is_missing(papers, generated):
    assert "stand-in: EachMovie" in papers.closing[0]
    assert "Netflix is missing, so Figures 2e to 2h lack our values. Put it here." in papers.closing
    assert papers.closing[-1] == f"Report: {papers.folder.resolve() / 'reports/report.html'}"
    assert "smoke test" in generated.closing[0]
    assert re.fullmatch("LDA failed on .*: it ran out of memory", generated.closing[-2])


@pytest.mark.parametrize("missing", ["Put it here.", ""])
def test_a_run_with_no_results_still_gets_a_page(tmp_path, monkeypatch, missing):
    monkeypatch.chdir(tmp_path)
    write_report(MadeUp(tmp_path).data("ml-100k", missing=missing).manifest())
    assert "tests none of their claims" in Path("reports/report.html").read_text("utf-8")
    assert Path("reports/results.csv").read_text("utf-8") == COLUMNS + "\n"
