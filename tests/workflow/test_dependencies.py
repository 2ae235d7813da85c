"""What an own model's jobs are named after. Each answer comes from a new process, as in a run."""

import os
import sys

import pytest
from helpers import jobs_in, measurements, run, snakemake

from reprorec.workflow.dependencies import named_files

DIGEST = """
import sys
from pathlib import Path
from reprorec.workflow.dependencies import own_code_of
print(*own_code_of(Path(sys.argv[1])).values())
"""
USED = {
    "study/model.py": "import os; import lab.deep.base as b\nfrom tools import (  # (one)\n  one)",
    "study/lab/__init__.py": "",
    "study/lab/deep/base.py": "from ..shared import x\nfrom . import twin\nimport lab.late",
    "study/lab/deep/twin.py": "def f():\n    import elsewhere, wheel_of_mine.part",
    "study/lab/shared.py": "",
    "study/lab/late.py": "",
    "study/tools/one.py": "",
    "checkout/elsewhere.py": "",
    "site/mine-1.0.dist-info/RECORD": "wheel_of_mine/__init__.py,sha256=abc,0\n",
}
UNUSED = {
    "study/lab/other_model.py": "",
    "study/tools/two.py": "",
    "site/wheel_of_mine/__init__.py": "",  # Its RECORD speaks for it.
    "site/other-1.0.dist-info/RECORD": "other/__init__.py,sha256=abc,0\n",
}
MODEL = """
import numpy as np
from pathlib import Path
from reprorec import Model
from utils import LEVEL

class Level(Model):
    level: float = LEVEL
    offset_file: Path = Path("offset.txt")

    def learn(self, train, seed):
        return self

    def predict(self, users, items):
        return np.full(len(users), self.level + float(self.offset_file.read_text()))
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_the_digest_follows_every_import_and_nothing_else(tmp_path):
    write(tmp_path, USED | UNUSED)
    path = os.pathsep.join(str(tmp_path / name) for name in ("checkout", "site"))

    def digest_after(*edited):
        write(tmp_path, {name: (USED | UNUSED)[name] + f"\n# {name}" for name in edited})
        words = [sys.executable, "-c", DIGEST, tmp_path / "study/model.py"]
        return run(words, env=os.environ | {"PYTHONPATH": path})

    first = digest_after()
    assert digest_after(*UNUSED) == first
    assert len({first, *map(digest_after, USED)}) == 1 + len(USED)


def test_each_model_has_its_own_neighbours_and_follows_the_file_in_its_settings(tmp_path):
    levels = {"low": 1.0, "high": 4.0}
    for name, level in levels.items():
        write(tmp_path / name, {"model.py": MODEL, "utils.py": f"LEVEL = {level}"})
    own = {name: {"class": f"{name}/model.py:Level"} for name in levels}

    def rmse(offset):
        (tmp_path / "offset.txt").write_text(str(offset))
        snakemake(tmp_path, own_models=own, models=list(own), experiments=["holdout"], repeats=1)
        results = measurements(tmp_path).query("metric == 'rmse'")
        return dict(zip(results.model, results.value.astype(float), strict=True))

    before, after = rmse(0), rmse(3)
    assert before["low"] > before["high"]
    assert after["low"] == pytest.approx(before["high"])


def test_a_setting_names_files_at_any_depth():
    setting = {"weights": {__file__: 1.0}, "more": [[sys.executable, "absent.csv", "x" * 5000, 3]]}
    assert list(map(str, named_files(setting))) == [__file__, sys.executable]


@pytest.mark.parametrize("edited", ["offset.txt", "utils.py"])
def test_an_edit_during_the_run_stores_no_number(tmp_path, edited):
    files = {"offset.txt": "0", "utils.py": "LEVEL = 1"}
    editing = f"if Path('go').exists(): open('{edited}', 'a').write('1')\n        return self"
    write(tmp_path, files | {"model.py": MODEL.replace("return self", editing), "go": ""})
    config = {"own_models": {"m": {"class": "model.py:Level"}}, "models": ["m"], "repeats": 1}
    config["experiments"] = ["holdout"]
    assert f"{edited} changed during the run" in snakemake(tmp_path, fails=True, **config)
    assert measurements(tmp_path).empty
    write(tmp_path, files)
    (tmp_path / "go").unlink()
    assert "holdout synthetic-holdout-m" in jobs_in(snakemake(tmp_path, **config))
