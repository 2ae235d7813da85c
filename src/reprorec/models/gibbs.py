"""Algorithm 1 of Barbieri et al. (2011), for each model that is Eq. 1 or a part of it."""

from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from reprorec.data.ratings import Ratings
from reprorec.models.base import Model, Range, Size, Topics
from reprorec.models.chain import Chain
from reprorec.models.communities import Communities, Levels, Tastes, phi_from_raters
from reprorec.models.dirichlet import minka_symmetric, minka_vector
from reprorec.models.estimate import Estimate
from reprorec.models.rows import hold_back
from reprorec.runtime import iterate

TRACE_RATINGS = 1000
MAX_RATINGS = 200_000_000
"""Beyond this, a topic's count in one block could outgrow the whole numbers of float32."""

Prior = Annotated[float, Field(ge=1e-6, le=1e6)]


class Gibbs(Model):
    selects: ClassVar[bool]
    rates: ClassVar[bool]

    topics: Topics = 20
    """K, the number of communities."""
    sweeps: PositiveInt = 300
    """Passes over the ratings."""
    burn_in: NonNegativeInt | None = None
    """Sweeps before the first estimate; half of `sweeps` if empty."""
    lag: PositiveInt = 5
    """Estimates are averaged over every `lag`-th sweep after the burn-in, the last included."""
    alpha: Prior | None = None
    """The prior of theta; 2 / K if empty."""
    beta: Prior = 0.1
    """The prior of phi."""
    gamma: Prior = 0.5
    """The prior of epsilon."""
    learn_priors: bool = False
    """Update the priors after each sweep, by Minka's fixed point."""
    stop_below: PositiveFloat | None = None
    """Stop once an estimate adds less than this to the held-out log-likelihood per rating."""
    held_out: Annotated[float, Field(gt=0, lt=1)] = 0.1
    """The share of the training ratings that `stop_below` holds out."""

    @model_validator(mode="after")
    def _leave_a_sample(self) -> Self:
        if self.burn_in is not None and self.burn_in >= self.sweeps:
            raise ValueError(f"burn_in ({self.burn_in}) must be less than sweeps ({self.sweeps})")
        return self

    def refusal(self, size: Size) -> str:
        return f"the sampler takes {MAX_RATINGS:,} ratings" if size.ratings > MAX_RATINGS else ""

    def learn(self, train: Ratings, seed: int) -> Tastes:
        sampled, held = hold_back(train, self.held_out, seed) if self.stop_below else (train, None)
        chain = Chain(sampled, self.topics, self.selects, self.rates, seed)
        probe = sampled.select(np.arange(0, len(sampled), -(-len(sampled) // TRACE_RATINGS)))
        alpha = np.full(self.topics, self.alpha or 2 / self.topics)
        priors = np.array([self.beta, self.gamma])
        estimate = Estimate(chain, alpha, priors, sampled)
        trace = np.full(self.sweeps, np.nan)
        held_likelihood = np.array(-np.inf)
        burn_in = self.sweeps // 2 if self.burn_in is None else self.burn_in

        state = chain.state() | estimate.sums | {"alpha": alpha, "priors": priors}
        for sweep in iterate(self.sweeps, **state, trace=trace, held=held_likelihood):
            chain.sweep(sweep, alpha, *priors)
            if self.learn_priors:
                _update_priors(chain, alpha, priors)
            if (self.sweeps - 1 - sweep) % self.lag:
                continue
            trace[sweep] = estimate.current_likelihood(probe)
            if sweep >= burn_in:
                estimate.add()
                if held and self.stop_below:
                    before, held_likelihood[...] = float(held_likelihood), estimate.likelihood(held)
                    if held_likelihood - before < self.stop_below:
                        break

        theta = estimate.mean("theta")
        phi = estimate.mean("phi") if self.selects else phi_from_raters(train, theta)
        if not self.rates:
            return Tastes(theta=theta, phi=phi, prior=alpha, trace=trace[: sweep + 1])
        communities = Communities(
            theta=theta,
            phi=phi,
            prior=alpha,
            trace=trace[: sweep + 1],
            ratings=Levels.of(estimate.mean("epsilon"), train),
            selects=self.selects,
        )
        return self.reread(communities)


def _update_priors(chain: Chain, alpha: np.ndarray, priors: np.ndarray) -> None:
    alpha[:] = minka_vector(alpha, chain.user_counts[:, chain.columns])
    if chain.selects:  # The padding counts nothing, so it adds nothing.
        priors[0] = minka_symmetric(priors[0], chain.item_counts, axis=0)
    if chain.rates:
        priors[1] = minka_symmetric(priors[1], chain.level_counts, axis=1)


_K, _PRIOR = Range(2, 100), Range(0.02, 5.0)


class BUCM(Gibbs):
    """The Bayesian User Community Model: a rating's community picks the item and its level."""

    selects, rates = True, True
    search = {"topics": _K, "alpha": _PRIOR, "beta": _PRIOR, "gamma": _PRIOR}
    readings = {"predict_by"}

    predict_by: Literal["selection", "theta"] = "selection"
    """Weigh epsilon by theta times phi, or by theta alone as the paper prints it."""

    def reread(self, fitted: Any) -> Any:
        return replace(fitted, weigh_by_selection=self.predict_by == "selection")


class LDA(Gibbs):
    """Latent Dirichlet allocation on who rated what: Eq. 1 without its rating factor."""

    selects, rates = True, False
    search = {"topics": _K, "alpha": _PRIOR, "beta": _PRIOR}


class URP(Gibbs):
    """The User Rating Profile model: Eq. 1 without its item factor."""

    selects, rates = False, True
    search = {"topics": _K, "alpha": _PRIOR, "gamma": _PRIOR}

    topics: Topics = 10
    """K, the number of communities."""
