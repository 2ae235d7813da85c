"""Each job beside its fastest peer: interleaved, with equal threads, accuracy next to time."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.inputs import parser, print_row, read_inputs
from benchmarks.peer_jobs import Outcome, held_out_likelihood, load
from reprorec import BUCM, LDA, PCC, PLSA, PMF, GivenN, Holdout, Model, PureSVD, Ratings
from reprorec.evaluation import given_n, holdout, ranking
from reprorec.evaluation.measurement import Measurement
from reprorec.runtime import running

SWEEPS, PLSA_STEPS, TARGET_RMSE = 100, 20, 0.865
OUR_MF = [{"penalty": penalty} for penalty in (1, 2, 3, 5, 8, 12)]
CORNAC_MF = [
    {"learning_rate": rate, "lambda_reg": penalty}
    for rate in (0.01, 0.02, 0.03)
    for penalty in (0.02, 0.04)
]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


@dataclass
class Bench:
    name: str
    ratings: Ratings
    folder: Path
    peers: subprocess.Popen[str]
    rounds: int

    def __post_init__(self) -> None:
        split = Holdout().draw(self.ratings, 0, self.name, 0)
        self.train, self.test = Holdout.parts(self.ratings, split)
        self.path = self.share("holdout", self.train, self.test)

    def share(self, label: str, train: Ratings, test: Ratings, **more: np.ndarray) -> str:
        path = self.folder / f"{self.name}-{label}.npz"
        parts = {"train": train, "test": test}
        arrays = {
            f"{side}_{k}": a for side, part in parts.items() for k, a in part.pack()[1].items()
        }
        np.savez(path, shape=[train.n_users, train.n_items], **arrays, **more)
        return str(path)

    def peer(self, job: str, path: str = "", **settings: Any) -> Outcome:
        assert self.peers.stdin and self.peers.stdout
        print(json.dumps([job, path or self.path, settings]), file=self.peers.stdin, flush=True)
        return tuple(json.loads(self.peers.stdout.readline()))

    def compare(
        self, theirs: Callable[[], Outcome], jobs: dict[str, Callable[[], Outcome]]
    ) -> None:
        """The least time of each side over the rounds. `jobs` are ours, by their label."""
        rounds = [[work() for work in (theirs, *jobs.values())] for _ in range(self.rounds)]
        peer, *ours = map(min, zip(*rounds, strict=True))
        for label, (seconds, accuracy) in zip(jobs, ours, strict=True):
            times = f"{seconds:.3f}", f"{peer[0]:.3f}", f"{peer[0] / seconds:.1f}x"
            print_row(label, self.name, *times, f"{accuracy:.4f}", f"{peer[1]:.4f}")

    def topic_fit(self, model: Model, threads: int) -> Callable[[], Outcome]:
        def fit() -> Outcome:
            seconds, found = timed(lambda: model.fit(self.train, threads=threads).fitted)
            return seconds, held_out_likelihood(load(self.path), found.theta, found.phi)

        return fit

    def gibbs(self, topics: int, threads: int) -> None:
        models = {kind.__name__: kind(topics=topics, sweeps=SWEEPS) for kind in (LDA, BUCM)}
        self.compare(
            lambda: self.peer("gibbs", topics=topics, sweeps=SWEEPS, threads=threads),
            {
                f"{name}, K={topics}, threads={threads}": self.topic_fit(model, threads)
                for name, model in models.items()
            },
        )

    def plsa(self, topics: int) -> None:
        self.compare(
            lambda: self.peer("plsa", topics=topics, steps=PLSA_STEPS, threads=1),
            {f"PLSA, K={topics}": self.topic_fit(PLSA(topics=topics, steps=PLSA_STEPS), 1)},
        )

    def pmf(self) -> None:
        """Each side takes its fewest steps to the target, at the best of six settings."""

        def ours(steps: int, **settings: Any) -> Outcome:
            model = PMF(steps=steps, **settings)
            seconds, fitted = timed(lambda: model.fit(self.train, threads=1).fitted)
            found = holdout.measure(fitted, self.train, self.test, Holdout(), 0, ranks=False)
            return seconds, found.value("rmse")

        def theirs(steps: int, **settings: Any) -> Outcome:
            return self.peer("pmf", steps=steps, threads=1, **settings)

        sides = {ours: OUR_MF, theirs: CORNAC_MF}
        target = TARGET_RMSE
        if self.name != "ml-1m":  # The least error that both sides reach.
            best = [min(side(20, **settings)[1] for settings in sides[side]) for side in sides]
            target = max(best) + 0.005

        def quickest(side: Callable[..., Outcome]) -> Callable[[], Outcome]:
            tries = [(steps, settings) for steps in range(1, 21) for settings in sides[side]]
            steps, settings = next((t for t in tries if side(t[0], **t[1])[1] <= target), tries[-1])
            return lambda: side(steps, **settings)

        self.compare(quickest(theirs), {f"PMF to an RMSE of {target:.3f}": quickest(ours)})

    def user_knn(self) -> None:
        n = min(self.ratings.n_users, 6040)
        size, model = min(4000, 2 * n // 3), PCC(divide_by="raters")
        protocol = GivenN(train_users=(size,), given=(20,), users=n)
        split = protocol.draw(self.ratings, 0, self.name, 0)
        train = protocol.training(self.ratings, split, size)
        shown, hidden = protocol.testing(self.ratings, split, size, 20)
        keys = [part.users.astype(np.int64) * part.n_items + part.items for part in (train, shown)]
        everyone = self.ratings.users.astype(np.int64) * train.n_items + self.ratings.items
        visible = self.ratings.select(np.isin(everyone, np.concatenate(keys)))
        # The peer keeps a users x users table, so it is given only the users who take part.
        place = np.cumsum(visible.user_counts > 0) - 1
        tested = replace(hidden, users=place[hidden.users])
        path = self.share("given-n", visible.compact_users(), tested)

        def ours() -> Outcome:
            with running(threads=1):
                (found,) = given_n.run(model, self.ratings, protocol, split, 0)
            return found.value("fit_seconds"), found.value("mae_pooled")

        self.compare(lambda: self.peer("user_knn", path, threads=1), {"pcc-raters": ours})

    def top_20(self) -> None:
        fitted = PureSVD(topics=32).fit(self.train).fitted
        factors = {"user_factors": fitted.users, "item_factors": fitted.items}
        path = self.share("factors", self.train, self.test, **factors)

        def evaluate() -> float:
            users = np.flatnonzero(self.test.user_counts).astype(np.int32)
            found = Measurement(users, self.train.user_counts[users])
            with running(threads=1):
                ranks = ranking.rank(fitted, self.train, self.test, users, 20, 0)
            ranking.add_full(found, ranks, self.train)
            return found.value("ndcg_full")

        jobs = {"top-20 evaluation": lambda: timed(evaluate)}
        self.compare(lambda: self.peer("top_20", path, threads=1), jobs)

    def threads(self) -> None:
        model = BUCM(topics=20, sweeps=300)
        label = "BUCM, 300 sweeps: two threads against one"
        self.compare(self.topic_fit(model, 1), {label: self.topic_fit(model, 2)})


def main() -> None:
    options = parser(__doc__)
    jobs = ("gibbs", "plsa", "pmf", "user_knn", "top_20", "threads")
    options.add_argument("--jobs", nargs="+", default=jobs, choices=jobs)
    options.add_argument("--topics", nargs="+", type=int, default=[10, 30, 50, 100])
    options.add_argument("--rounds", type=int, default=2)
    options.add_argument("--python", default=".venv-peers/bin/python", help="the peers' Python")
    arguments = options.parse_args()
    variants = {
        "gibbs": [(k, threads) for k in arguments.topics for threads in (1, 2)],
        "plsa": [(10,), (30,)],
    }
    worker = [arguments.python, Path(__file__).with_name("peer_jobs.py")]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    env = os.environ | {"OMP_WAIT_POLICY": "passive"}  # An idle peer must not spin.
    columns = "Job", "Input", "Ours (s)", "Peer (s)", "Speed-up", "Our accuracy", "Peer's"
    print_row(*columns, header=True)
    with TemporaryDirectory() as folder, subprocess.Popen(worker, env=env, **pipes) as peers:
        for name, ratings in read_inputs(arguments).items():
            bench = Bench(name, ratings, Path(folder), peers, arguments.rounds)
            for job in arguments.jobs:
                for variant in variants.get(job, [()]):
                    getattr(bench, job)(*variant)


if __name__ == "__main__":
    main()
