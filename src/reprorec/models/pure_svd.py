"""Pure-SVD (Cremonesi, Koren and Turrin 2010)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.vector import pad
from reprorec.models.base import Model, Range, Topics
from reprorec.models.factors import Factors


@dataclass(frozen=True)
class Projection(Factors):
    def fold_in(self, given: Ratings) -> Self:
        return type(self)(given.matrix(given.values.astype(np.float32)) @ self.items, self.items)


class PureSVD(Model):
    """Scores r_u V V', where V holds the top right singular vectors and a missing rating is 0."""

    search = {"topics": Range(2, 200)}

    topics: Topics = 50
    """The rank."""

    def learn(self, train: Ratings, seed: int) -> Projection:
        from scipy.sparse.linalg import svds

        matrix = train.matrix()
        if self.topics < min(matrix.shape):
            random = np.random.default_rng(seed)
            directions = svds(matrix, self.topics, return_singular_vectors="vh", rng=random)[2]
        else:  # ARPACK cannot give every direction, but then one side is small.
            directions = np.linalg.svd(matrix.toarray(), full_matrices=False)[2]
        items = pad(directions.T)
        return Projection(items[:0], items).fold_in(train)
