import re
import subprocess
import sys
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from report.made_up import MadeUp, as_claimed

from reprorec.errors import ReprorecError
from reprorec.models.registry import MODELS
from reprorec.report.build import BUILDERS
from reprorec.report.catalogue import KINDS, PAPER_SETS, exhibits, needs, slug
from reprorec.report.styles import STYLES


@given(st.text(), st.text())
def test_slugs_are_safe_and_distinct(a, b):
    assert re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", slug(a))
    assert (slug(a) == slug(b)) == (a == b)
    assert slug(slug(a)) != slug(a) or slug(a) == a


def test_plain_names_stay():
    assert [slug(name) for name in ("ml-100k", "my_data", "2024")] == ["ml-100k", "my_data", "2024"]


def test_no_data_sets_name_can_make_two_exhibits_collide():
    assert not any(
        f"{a}-".startswith(f"{b}-") or b.startswith(f"{a}-") for a, b in combinations(KINDS, 2)
    )
    names = exhibits([*PAPER_SETS, "ml-100k"])
    assert names["tables/jin-table-9"] == ("tables/jin-table-8", "eachmovie")
    assert names["figures/figure-2g"] == ("figures/figure-2c", "netflix")
    assert names["figures/figure-2a-ml-100k"] == ("figures/figure-2a", "ml-100k")


def test_every_exhibit_has_a_builder_and_every_model_a_style_of_its_own():
    assert BUILDERS.keys() == KINDS.keys()
    assert MODELS.keys() - STYLES.keys() == {"decoupled-as-printed"}  # It is in no figure.
    shapes = [style[1:] for model, style in STYLES.items() if model != "bucm-for-ratings"]
    assert len(set(shapes)) == len(shapes)


def test_a_table_wants_only_its_own_trials(tmp_path):
    made = as_claimed(MadeUp(tmp_path).data("movierating").data("ml-1m"), "movierating", "ml-1m")
    made.add("movierating", "given_n", "mine", 0.7, own=True)
    needed = needs("tables/jin-table-6", ["movierating", "ml-1m"])
    assert needed.datasets == ("movierating",)
    wanted = [trial.model for trial in made.trials if needed.wants(trial)]
    assert wanted == ["decoupled", "decoupled-unsmoothed", "mine"]


def test_a_wrong_name_gets_a_remedy():
    with pytest.raises(ReprorecError, match="did you mean 'figures/figure-2a'"):
        needs("figures/figure2a", ["ml-1m"])
    with pytest.raises(ReprorecError, match="needs ml-1m"):
        needs("figures/figure-2a", ["ml-100k"])


def test_the_catalogue_is_light():
    code = "import sys, reprorec.report.catalogue; print({'pandas', 'matplotlib'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
