import pytest
from report.made_up import AS_CLAIMED, MadeUp, as_claimed

from reprorec.report import beyond, scores
from reprorec.report.run import Key
from reprorec.report.verdicts import FAILS, HOLDS, IN_PART, UNTESTED, verdicts

SMOOTHED = AS_CLAIMED["given_n"]["decoupled"]


def papers(folder, **changes):
    made = MadeUp(folder).data("movierating").data("ml-1m")
    return as_claimed(made, "movierating", "ml-1m", **changes)


def judged(made):
    return {verdict.claim.number: verdict for verdict in verdicts(made.run())[0][1]}


@pytest.mark.parametrize(
    ("changes", "flipped"),
    [
        ({}, {}),
        ({"given_n": {"vs-raters": 0.7}}, {1: IN_PART}),
        (
            {"given_n": {"pd": lambda metric, *_: 0.7 if metric == "mae_rounded" else 0.85}},
            {1: IN_PART},
        ),
        (
            {"given_n": dict.fromkeys(["pcc", "vs", "pd", "pcc-raters", "vs-raters"], 0.7)},
            {1: FAILS, 2: FAILS},
        ),
        ({"given_n": {"pcc": lambda *where: SMOOTHED(*where) + 0.01}}, {2: IN_PART}),
        ({"given_n": {"decoupled-unsmoothed": 0.9}}, {3: IN_PART}),
        ({"given_n": {"decoupled-unsmoothed": 0.7}}, {3: FAILS}),
        ({"given_n": {"decoupled-item-default": lambda *w: SMOOTHED(*w) - 0.006}}, {4: FAILS}),
        ({"given_n": {"decoupled-item-default": None}}, {4: UNTESTED}),
        ({"ranking": {"pure-svd": 0.55}}, {5: FAILS, 6: FAILS}),
        ({"ranking": {"lda": 0.4999}}, {5: FAILS, 6: FAILS}),
        ({"ranking": {"lda": lambda metric, _: 0.6 if metric == "recall" else 0.3}}, {5: IN_PART}),
        ({"ranking": {"lda": lambda _, size: 0.6 if size == 250 else 0.3}}, {6: IN_PART}),
        ({"ranking": {"pure-svd": None}}, {5: IN_PART, 6: IN_PART}),
        ({"rating": {"pmf": 0.88}}, {7: IN_PART}),
        ({"rating": {"ucm": 0.9}}, {7: IN_PART}),
        ({"rating": {"bucm": 1.0}}, {7: FAILS}),
        ({"timing": {"bucm": 14.1}}, {8: FAILS}),
    ],
)
def test_only_the_verdicts_that_the_results_touch_flip(tmp_path, changes, flipped):
    statuses = {n: v.status for n, v in judged(papers(tmp_path, **changes)).items()}
    assert statuses == dict.fromkeys(range(1, 9), HOLDS) | flipped


def test_the_sentence_tells_a_loss_from_a_tie_and_from_an_absence(tmp_path):
    made = papers(tmp_path, ranking={"pure-svd": 0.55, "lda": 0.4999, "ucm": None})
    assert judged(made)[5].sentence == (
        "Wins 16 of 24 comparisons. Loses to Pure-SVD. Not shown against LDA. "
        "Not compared: UCM. Not tested on Netflix."
    )


def test_noise_is_not_equivalence(tmp_path):
    made = papers(tmp_path, given_n={"decoupled-item-default": None})
    made.add("movierating", "given_n", "decoupled-item-default", SMOOTHED, spread=0.3)
    assert judged(made)[4].status == FAILS


def test_an_own_model_is_tested_but_decides_no_verdict(tmp_path):
    verdict = judged(papers(tmp_path).add("ml-1m", "ranking", "mine", 0.9, own=True))[5]
    assert verdict.status == HOLDS
    assert [check.reversed for check in verdict.checks if check.comparison.own] == [True] * 4


def test_own_data_gets_its_own_verdicts(tmp_path):
    made = as_claimed(papers(tmp_path).data("mine", own=True), None, "mine", ranking={"lda": 0.6})
    (_, theirs), (data, ours) = verdicts(made.run())
    assert {verdict.status for verdict in theirs} == {HOLDS}
    assert (data.name, [v.status for v in ours]) == ("mine", [FAILS, FAILS, HOLDS, HOLDS])


def test_models_are_paired_on_the_repeats_that_they_share(tmp_path):
    made = MadeUp(tmp_path).data("ml-1m").add("ml-1m", "rating", "pmf", 0.9, repeats=3, drift=0.1)
    run = made.add("ml-1m", "rating", "file", 0.92, repeats=1, own=True).run()
    assert run.differences(*run.outcomes)[Key("rmse")].value == pytest.approx(-0.02, abs=1e-6)


def test_the_best_is_marked_with_those_that_it_does_not_beat(tmp_path):
    made = MadeUp(tmp_path).data("ml-1m")
    for model, rmse in {"pmf": 0.9, "ucm": 0.90001, "bucm": 0.95}.items():
        made.add("ml-1m", "rating", model, rmse)
    run = made.run()
    cells = scores.column(run, run.outcomes, Key("rmse"))
    assert [cell.mark for cell in cells] == ["best", "tie", ""]


def test_equal_scores_have_no_winner(tmp_path):
    made = MadeUp(tmp_path).data("ml-1m")
    for model, rmse in {"pmf": 0.9, "mine": 0.9, "bucm": 0.95}.items():
        made.add("ml-1m", "rating", model, rmse, own=model == "mine")
    run = made.run()
    assert scores.who_leads(run.outcomes, [Key("rmse")]).startswith("2 models share the lowest")
    assert beyond.standings(run)[0][1] == "RMSE 0.900, place 1 of 3"


def test_a_lucky_repeat_does_not_make_a_model_the_best(tmp_path):
    made = MadeUp(tmp_path).data("ml-1m").add("ml-1m", "rating", "pmf", 0.9, repeats=3, drift=0.1)
    run = made.add("ml-1m", "rating", "file", 0.92, repeats=1, own=True).run()
    assert [cell.mark for cell in scores.column(run, run.outcomes, Key("rmse"))] == ["best", ""]
    assert beyond.standings(run)[0][1] == "RMSE 0.920, place 2 of 2"
