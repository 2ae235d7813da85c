import re

import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from scipy import stats

FIGURE, TABLE = "#figures-figure-2a", "#tables-jin-table-5"


@pytest.fixture(scope="module")
def browser(program):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens a report. Afterwards there must have been no error, alert or request."""
    faults, pages = [], []

    def open_(written, width=1440, **options):
        url = (written.folder / "reports/report.html").as_uri()
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url == url or faults.append(request.url))
        page.goto(url)
        pages.append(page)
        return page

    yield open_
    for page in pages:
        page.close()
    assert not faults


def each(page, selector, expression):
    return page.eval_on_selector_all(selector, f"all => all.map(e => {expression})")


def test_the_page_is_sound(written, visit):
    page = visit(written)
    each(page, "details", "e.open = true")
    for width in (1440, 390):
        page.set_viewport_size({"width": width, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth") == width
    assert not re.findall(
        r"(?i)\b(?:nan|inf|undefined)\b|(?-i:\bNone\b)", page.text_content("main")
    )
    assert all(each(page, "td, th", "e.textContent.trim()"))
    ids = each(page, "[id]", "e.id")
    assert len(ids) == len(set(ids))
    links = set(each(page, "[href]:not(link)", "e.getAttribute('href')"))
    assert {link[1:] for link in links if link[0] == "#"} <= set(ids)
    files = {f"reports/{link}" for link in links if link[0] != "#"}
    assert files == set(written.files) - {"reports/report.html"}
    assert page.locator("script").count() == 1


def test_the_first_screen_has_the_whole_answer(papers, visit):
    page = visit(papers)
    assert page.locator("header .badge").all_inner_texts() == ["holds"] * 8
    assert (
        max(each(page, "header .badge, .meters, .ran:has(b)", "e.getBoundingClientRect().bottom"))
        < 900
    )
    assert "EachMovie (stand-in)" in page.inner_text("header")
    page.click("text=5. BUCM has the best")
    page.wait_for_selector("#claim-0-5 table")


def test_a_quick_run_on_other_data_claims_nothing_of_the_papers(generated, visit):
    page = visit(generated)
    assert "<script>alert(1)</script> (stand-in)" in page.inner_text("h1")
    for words in ("smoke test", "no verdict on the papers", "LDA failed"):
        assert words in page.inner_text("header")
    assert page.locator(".published").count() == 0
    assert "One repeat, so there is no interval" in page.inner_text("#barbieri")


def test_the_numbers_are_those_of_results_csv(generated, visit):
    page, results = visit(generated), pd.read_csv(generated.folder / "reports/results.csv")
    for stem, metric in (("jin-table-4", "mae"), ("rounded-jin-table-4", "mae_rounded")):
        for model in ("decoupled", "pcc"):
            rows = results[(results.model == model) & (results.metric == metric)]
            rows = rows.groupby("given").value
            halves = rows.sem() * stats.t.ppf(0.975, 1)
            cells = each(page, f"[id^=tables-{stem}] [data-model={model}] .n", "e.textContent")
            shown = [re.findall(r"[\d.]+", cell) for cell in cells]
            assert shown == [[f"{m:.3f}", f"{halves[n]:.3f}"] for n, m in rows.mean().items()]
    bucm = results.query("experiment == 'holdout' and model == 'bucm'")
    rmse = page.inner_text("[id^=tables-barbieri-table-2] [data-model=bucm] .n")
    assert rmse.strip() == f"{bucm[bucm.metric == 'rmse'].value.item():.4f}"
    for letter, metric in zip(
        "abcd", ("us_recall", "us_precision", "recall", "precision"), strict=True
    ):
        tips = each(
            page, f"[id^=figures-figure-2{letter}] [data-model=bucm] circle", "e.dataset.text"
        )
        curve = bucm[(bucm.metric == metric) & (bucm.candidates == 40)].value
        assert [tip.split("\n")[2] for tip in tips] == [f"{value:.4f}" for value in curve]


def test_a_cell_has_our_value_the_papers_and_the_difference(papers, visit):
    cell = visit(papers).locator(f"{TABLE} [data-model=pcc] .n").first
    assert cell.inner_text().split() == ["0.851", "±0.013", "paper", "1.22", "−0.369"]


def test_each_control_works(papers, visit):
    page = visit(papers)

    def seen(selector):
        return page.locator(f"{selector} >> visible=true").count()

    assert (seen(TABLE), seen("#tables-rounded-jin-table-5")) == (1, 0)
    page.check("[value=rounded]")
    assert (seen(TABLE), seen("#tables-rounded-jin-table-5")) == (0, 1)
    page.click(f"a[href='{TABLE}']")
    page.wait_for_selector(TABLE)

    assert seen(f"{TABLE} .published") and seen(f"{FIGURE} .published")
    page.uncheck("[name=published]")
    assert not seen(".published")

    page.click("#models summary")
    page.uncheck("[value=pcc]")
    page.click(f"{FIGURE} .key[data-model=lda] text")
    assert not seen("[data-model=pcc]:not(.key)") and not seen("[data-model=lda]:not(.key)")
    assert page.inner_text("#models summary") == "Models (2 hidden)"
    page.click("text=Show all")
    assert seen("tr[data-model=pcc]") and seen(".points[data-model=lda]")


def test_exact_values_by_pointer_and_by_keys(papers, visit):
    page = visit(papers)
    page.uncheck("[name=published]")
    page.locator(f"{FIGURE} .points[data-model=bucm]:not(.published) circle").last.hover()
    assert page.inner_text("#tip") == "BUCM (20)\nUS-recall at 20 of 1,000\n0.5010 ±0.0127"
    page.focus(f"{FIGURE} svg")
    page.keyboard.press("ArrowLeft")
    assert "at 19 of" in page.inner_text("#tip")
    page.keyboard.press("ArrowDown")
    assert "Item-Avg" in page.inner_text("#tip")


def test_each_tip_sits_on_its_curve(papers, visit):
    boxes = each(
        visit(papers), f"{FIGURE} [data-model=bucm]:not(.published, .key)", "e.getBBox().y"
    )
    assert boxes[-1] + 3 == pytest.approx(boxes[-2], abs=2.5)


def test_without_javascript_everything_is_there(papers, visit):
    page = visit(papers, java_script_enabled=False)
    assert page.locator("figure >> visible=true").count() == page.locator("figure").count()
    assert page.locator(f"{FIGURE} circle title").count() > 300
    assert not page.is_visible("#controls")


def test_in_print_everything_is_there(papers, visit):
    page = visit(papers)
    page.uncheck("[name=published]")
    page.emulate_media(media="print")
    assert all(each(page, "main figure, main td, main pre", "e.checkVisibility()"))
