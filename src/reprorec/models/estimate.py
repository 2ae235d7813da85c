"""theta, phi and epsilon from a chain's counts: Eq. 2 to 4 of Barbieri et al. (2011)."""

from typing import Any

import numpy as np

from reprorec.data.ratings import Ratings
from reprorec.kernels.gibbs import add_epsilon
from reprorec.kernels.vector import padded
from reprorec.models.chain import Chain
from reprorec.runtime import in_parallel

Index = np.ndarray | slice


class Estimate:
    """Sums over the sampled sweeps, in the chain's columns. `priors` is (beta, gamma)."""

    def __init__(self, chain: Chain, alpha: np.ndarray, priors: np.ndarray, train: Ratings) -> None:
        self.chain, self.alpha, self.priors, self.train = chain, alpha, priors, train
        self.sums = {"samples": np.zeros((), np.float32), "theta": padded(*chain.user_counts.shape)}
        if chain.selects:
            self.sums["phi"] = padded(*chain.item_counts.shape)
        if chain.rates:
            self.sums["epsilon"] = padded(*chain.level_counts.shape)

    def _theta(self, users: Index) -> np.ndarray:
        alpha = np.zeros(self.chain.user_counts.shape[1], np.float32)
        alpha[self.chain.columns] = self.alpha
        theta = self.chain.user_counts[users] + alpha
        theta /= (self.train.user_counts[users, None] + self.alpha.sum()).astype(np.float32)
        return theta

    def _phi(self, items: Index) -> np.ndarray:
        beta = float(self.priors[0])
        phi = self.chain.item_counts[items] + beta
        phi /= self.chain.block_counts.sum(0) + self.train.n_items * beta
        return phi

    def add(self) -> None:
        chain, sums = self.chain, self.sums
        pieces = chain.tiles.groups

        def add_piece(piece: int) -> None:
            users, items = (
                slice(piece * n // pieces, (piece + 1) * n // pieces)
                for n in (self.train.n_users, self.train.n_items)
            )
            sums["theta"][users] += self._theta(users)
            if "phi" in sums:
                sums["phi"][items] += self._phi(items)
            if chain.rates:
                counts, gamma = (chain.level_counts, chain.item_counts), np.float32(self.priors[1])
                add_epsilon(items.start, items.stop, *counts, gamma, sums["epsilon"])

        in_parallel(add_piece, range(pieces))
        sums["samples"] += 1

    def mean(self, name: str) -> np.ndarray:
        return self.sums[name].take(self.chain.columns, axis=-1) / self.sums["samples"]

    def current_likelihood(self, ratings: Ratings) -> float:
        """The mean log-likelihood under the chain's present counts."""
        chain, items, gamma = self.chain, ratings.items, float(self.priors[1])
        joint = self._theta(ratings.users)
        if chain.selects:
            joint *= self._phi(items)
        if chain.rates:
            joint *= chain.level_counts[items, ratings.level_index] + gamma
            joint /= chain.item_counts[items] + len(ratings.levels) * gamma
        return float(np.log(joint.sum(1)).mean())

    def likelihood(self, ratings: Ratings) -> float:
        """The mean log-likelihood under the average of the samples so far."""
        cells: dict[str, Any] = {
            "theta": ratings.users,
            "phi": ratings.items,
            "epsilon": (ratings.items, ratings.level_index),
        }
        samples = self.sums["samples"]
        factors = [self.sums[name][cells[name]] / samples for name in cells if name in self.sums]
        return float(np.log(np.prod(factors, axis=0).sum(1)).mean())
