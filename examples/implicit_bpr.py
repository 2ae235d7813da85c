"""An adapter: BPR from the `implicit` library, under reprorec's protocols."""

from dataclasses import dataclass

import numpy as np
from implicit.cpu.bpr import BayesianPersonalizedRanking
from scipy.sparse import csr_matrix

from reprorec import Model, Ratings


@dataclass
class Factors:
    users: np.ndarray
    items: np.ndarray

    def score(self, users: np.ndarray) -> np.ndarray:
        return self.users[users] @ self.items.T


class BPR(Model):
    topics: int = 32
    steps: int = 100

    def learn(self, train: Ratings, seed: int) -> Factors:
        # One thread: with more, implicit's updates race and the result changes from run to run.
        peer = BayesianPersonalizedRanking(
            factors=self.topics, iterations=self.steps, num_threads=1, random_state=seed
        )
        peer.fit(csr_matrix(train.matrix(np.ones(len(train), np.float32))), show_progress=False)
        return Factors(peer.user_factors, peer.item_factors)
