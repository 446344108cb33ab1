"""The family that suits a sample, and its fit."""

from collections.abc import Callable
from functools import partial

import numpy as np

from reporter.models.linear.families.base import Likelihood, Maximum, maximise
from reporter.models.linear.families.censored import CensoredLogNormal, Cox
from reporter.models.linear.families.classes import Multinomial, ProportionalOdds
from reporter.models.linear.families.glm import Generalised, allow_overdispersion
from reporter.results.linear import FamilyName
from reporter.stats.survival import cumulative_hazard
from reporter.study.kinds import Amount
from reporter.study.sample import Sample

_OWN_LIKELIHOODS: dict[FamilyName, Callable[..., Likelihood]] = {
    "multinomial": Multinomial,
    "proportional_odds": ProportionalOdds,
    "cox": Cox,
    "censored_lognormal": CensoredLogNormal,
}


def family_of(sample: Sample) -> FamilyName:
    """A count starts as Poisson; `fit_family` may find it negative binomial."""
    kind = sample.kind
    positive = isinstance(kind, Amount) and kind.variance_power == 2
    families: dict[str, FamilyName] = {
        "quantity": "gaussian",
        "count": "quasipoisson" if sample.weight_kind == "survey" else "poisson",
        "amount": "censored_lognormal" if sample.censored is not None else "gamma" if positive else "tweedie",
        "proportion": "quasibinomial",
        "duration": "cox",
        "binary": "binomial",
        "ordinal": "proportional_odds",
        "multiclass": "multinomial",
    }
    return families[kind.name]


def outputs_of(sample: Sample) -> int:
    """How many coefficients each term has."""
    return len(sample.classes) - 1 if family_of(sample) == "multinomial" else 1


def likelihood_of(z: np.ndarray, sample: Sample, offset: np.ndarray | float = 0) -> Likelihood:
    family = family_of(sample)
    return _OWN_LIKELIHOODS.get(family, partial(Generalised, family=family))(z, sample, offset)


def fit_family(
    z: np.ndarray,
    sample: Sample,
    offset: np.ndarray | float = 0,
    prior: np.ndarray | float = 0,
    start: np.ndarray | None = None,
) -> Maximum:
    fit = maximise(likelihood_of(z, sample, offset), prior, start)
    return allow_overdispersion(fit) if fit.likelihood.name == "poisson" else fit


def response_terms(sample: Sample) -> np.ndarray:
    """The response as a few standardised rows, on which predictors depend about linearly: to impute and to screen.

    For a duration these are the event and the cumulative hazard, after White and Royston (2009).
    """
    recorded, censored = sample.observations().as_recorded
    match family_of(sample):
        case "binomial" | "multinomial":
            return sample.kind.target(sample.y).T[1:]
        case "cox":
            rows = [cumulative_hazard(recorded, ~censored, sample.entry), censored]
        case "gaussian" | "proportional_odds" | "quasibinomial":
            rows = [sample.y]
        case _:
            rows = [np.log(sample.y + sample.y.mean() / 10), sample.y]
    return np.array([(row - row.mean()) / (row.std() or 1) for row in rows])
