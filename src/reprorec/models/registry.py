"""The built-in models by name."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Entry:
    title: str
    target: str
    """`module:Class`, with the module in this folder."""
    settings: dict[str, Any] = field(default_factory=dict)
    """What sets this name apart from the class's defaults."""


_AS_PRINTED = {"average_over": "all", "decode": "gaussian"}

MODELS = {
    "decoupled": Entry("Decoupled", "decoupled:Decoupled"),
    "decoupled-unsmoothed": Entry(
        "Decoupled, unsmoothed", "decoupled:Decoupled", {"smooth": False}
    ),
    "decoupled-item-default": Entry(
        "Decoupled, item default", "decoupled:Decoupled", {"default": "item"}
    ),
    "decoupled-as-printed": Entry("Decoupled, as printed", "decoupled:Decoupled", _AS_PRINTED),
    "pcc": Entry("PCC", "correlation:PCC"),
    "pcc-raters": Entry("PCC, textbook", "correlation:PCC", {"divide_by": "raters"}),
    "vs": Entry("VS", "correlation:VS"),
    "vs-raters": Entry("VS, textbook", "correlation:VS", {"divide_by": "raters"}),
    "pd": Entry("PD", "pd:PD"),
    "top-pop": Entry("Top-Pop", "popularity:TopPop"),
    "item-avg": Entry("Item-Avg", "popularity:ItemAvg"),
    "pure-svd": Entry("Pure-SVD", "pure_svd:PureSVD"),
    "plsa": Entry("PLSA", "plsa:PLSA"),
    "lda": Entry("LDA", "gibbs:LDA"),
    "urp-gibbs": Entry("URP-Gibbs", "gibbs:URP"),
    "urp-boosted": Entry("URP-Boosted (an interpretation)", "urp_boosted:BoostedURP"),
    "mixture": Entry("Mixture of multinomials", "mixture:Mixture"),
    "ucm": Entry("UCM", "mixture:UCM"),
    "ucm-gaussian": Entry("UCM, Gaussian", "mixture:GaussianUCM"),
    "gplsa": Entry("G-PLSA", "gplsa:GaussianPLSA"),
    "pmf": Entry("PMF", "pmf:PMF"),
    "bucm": Entry("BUCM", "gibbs:BUCM"),
    "bucm-as-printed": Entry("BUCM, as printed", "gibbs:BUCM", {"predict_by": "theta"}),
    "bucm-for-ratings": Entry("BUCM, tuned for RMSE", "gibbs:BUCM"),
    "bias": Entry("Bias", "bias:Bias"),
    "item-knn": Entry("Item kNN", "item_knn:ItemKNN"),
    "ease": Entry("EASE", "ease:EASE"),
    "ials": Entry("iALS", "ials:IALS"),
    "bayesian-mf": Entry("Bayesian MF", "bayesian_mf:BayesianMF"),
    "choice-mf": Entry("Choice-MF", "choice_mf:ChoiceMF"),
    "choice-ease": Entry("Choice-EASE", "choice_ease:ChoiceEASE"),
    "choice-median": Entry("Choice-Median", "choice_median:ChoiceMedian"),
}
