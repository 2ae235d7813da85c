import threading

import pytest

from reprorec.runtime import in_parallel, running
from reprorec.storage import atomic


def test_all_the_given_threads_work_at_once_and_nested_work_does_not_deadlock():
    together, done = threading.Barrier(3, timeout=30), []

    def outer(task):
        together.wait()
        in_parallel(lambda inner: done.append((task, inner)), range(2))

    with running(threads=3):
        in_parallel(outer, range(3))
    assert sorted(done) == [(task, inner) for task in range(3) for inner in range(2)]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(ZeroDivisionError), atomic(tmp_path / "a.txt") as scratch:
        scratch.write_text("half")
        _ = 1 / 0
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
