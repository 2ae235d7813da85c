"""The peers' side of each job. It runs in their own environment, and answers on standard output."""

import json
import sys
import time
import warnings
from functools import cache
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

Arrays = dict[str, np.ndarray]
Outcome = tuple[float, float]
"""Seconds, and the job's measure of accuracy."""


@cache
def load(path: str) -> Arrays:
    return dict(np.load(path))


def _matrix(data: Arrays, part: str, values: np.ndarray) -> csr_matrix:
    places = data[f"{part}_users"], data[f"{part}_items"]
    return csr_matrix((values, places), shape=tuple(data["shape"]))


def held_out_likelihood(data: Arrays, theta: np.ndarray, phi: np.ndarray) -> float:
    """Of the test items that training has seen. Both sides are judged by this function."""
    users, items = data["test_users"], data["test_items"]
    known = np.isin(users, data["train_users"]) & np.isin(items, data["train_items"])
    chances = (theta[users[known]] * phi[items[known]]).sum(1)
    return float(np.log(chances.clip(1e-9)).mean())


def gibbs(data: Arrays, topics: int, sweeps: int, threads: int) -> Outcome:
    import tomotopy

    model = tomotopy.LDAModel(k=topics, alpha=2 / topics, eta=0.1, seed=1)
    model.optim_interval = 0
    users, starts = np.unique(data["train_users"], return_index=True)
    for items in np.split(data["train_items"], starts[1:]):
        model.add_doc(items.astype(str).tolist())
    model.train(0, workers=threads)  # Its set-up is not timed; ours is.
    start = time.perf_counter()
    model.train(sweeps, workers=threads)
    seconds = time.perf_counter() - start
    theta, phi = (np.zeros((n, topics)) for n in data["shape"])
    theta[users] = [document.get_topic_dist() for document in model.docs]
    words = [int(word) for word in model.used_vocabs]
    phi[words] = np.transpose([model.get_topic_word_dist(k) for k in range(topics)])
    return seconds, held_out_likelihood(data, theta, phi)


def plsa(data: Arrays, topics: int, steps: int, threads: int) -> Outcome:
    from sklearn.decomposition import NMF

    matrix = _matrix(data, "train", np.ones(len(data["train_users"]), np.float32))
    options = {"solver": "mu", "beta_loss": "kullback-leibler", "init": "random", "tol": 0}
    model = NMF(topics, max_iter=steps, random_state=0, **options)
    start = time.perf_counter()
    left = model.fit_transform(matrix)
    seconds = time.perf_counter() - start
    mass = model.components_.sum(1)
    theta = left * mass / (left @ mass).clip(1e-12)[:, None]
    return seconds, held_out_likelihood(data, theta, model.components_.T / mass)


def _cornac_set(data: Arrays) -> Any:
    from cornac.data import Dataset

    users, items = ({n: n for n in range(size)} for size in data["shape"])
    columns = (data[f"train_{name}"] for name in ("users", "items", "values"))
    triples = tuple(column.astype(np.int64 if n < 2 else float) for n, column in enumerate(columns))
    return Dataset(len(users), len(items), users, items, triples, seed=0)


def pmf(data: Arrays, steps: int, threads: int, **settings: Any) -> Outcome:
    from cornac.models import MF

    train = _cornac_set(data)
    model = MF(k=10, max_iter=steps, num_threads=threads, seed=0, **settings)
    start = time.perf_counter()
    model.fit(train)
    seconds = time.perf_counter() - start
    users, items = data["test_users"], data["test_items"]
    predictions = (model.u_factors[users] * model.i_factors[items]).sum(1)
    predictions += model.global_mean + model.u_biases[users] + model.i_biases[items]
    return seconds, float(np.sqrt(np.mean((predictions.clip(1, 5) - data["test_values"]) ** 2)))


def user_knn(data: Arrays, threads: int) -> Outcome:
    from cornac.models import UserKNN

    train = _cornac_set(data)
    start = time.perf_counter()
    model = UserKNN(k=50, similarity="pearson", num_threads=threads, verbose=False).fit(train)
    pairs = zip(data["test_users"].tolist(), data["test_items"].tolist(), strict=True)
    predictions = np.array([model.score(user, item) for user, item in pairs])
    seconds = time.perf_counter() - start
    return seconds, float(np.abs(predictions.clip(1, 5) - data["test_values"]).mean())


def top_20(data: Arrays, threads: int) -> Outcome:
    from implicit.cpu.als import AlternatingLeastSquares
    from implicit.evaluation import ranking_metrics_at_k

    model = AlternatingLeastSquares(factors=data["user_factors"].shape[1], num_threads=threads)
    model.user_factors, model.item_factors = data["user_factors"], data["item_factors"]
    train = _matrix(data, "train", data["train_values"])
    relevant = _matrix(data, "test", 1.0 * (data["test_values"] > data["train_values"].mean()))
    relevant.eliminate_zeros()
    start = time.perf_counter()
    found = ranking_metrics_at_k(model, train, relevant, 20, False, threads)
    return time.perf_counter() - start, found["ndcg"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        job, path, settings = json.loads(line)
        with threadpool_limits(settings["threads"]):
            print(json.dumps(globals()[job](load(path), **settings)), flush=True)
