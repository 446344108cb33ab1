"""The prediction model of the kinds of response, and the weighted rows, that the penalised models do not take."""

import numpy as np

from reporter.models.linear.families.choice import fit_family, outputs_of
from reporter.models.linear.predictor import LinearPredictor
from reporter.models.linear.shrinkage.problem import independent_terms, standardise
from reporter.models.nesting import some_rows
from reporter.study.encodings.design import Design, most_terms
from reporter.study.sample import Sample

# A level with no events has no maximum. This precision, on standardised terms, gives it one and moves little else.
TRACE_OF_PRIOR = 1e-2
# Rows × coefficients², and the rows beyond which a fit with few terms has stopped moving.
MOST_WORK = 1e9
MOST_ROWS = 60_000


def most_rows(sample: Sample) -> int:
    terms = most_terms(sample.variables)
    return max(10 * terms, min(MOST_ROWS, int(MOST_WORK / (terms * outputs_of(sample)) ** 2)))


def learn(sample: Sample, seed: int) -> LinearPredictor:
    """Maximum likelihood, with gaps filled and aliased terms left at zero."""
    sample = sample.take(some_rows(len(sample), most_rows(sample), seed))
    design = Design.learn(sample)
    z = design.matrix(sample.x)
    centre, scale = standardise(z, np.full(len(sample), 1 / len(sample)))
    kept = independent_terms(z @ z.T / len(sample))
    fit = fit_family(z[kept], sample, prior=TRACE_OF_PRIOR)
    outputs = len(fit.coefficients)
    # Several classes are scored against the first, whose own score is zero.
    coefficients = np.zeros((outputs + (outputs > 1), len(z)))
    coefficients[-outputs:, kept] = fit.coefficients / scale[kept]
    coefficients[:, 0] -= coefficients @ centre
    return LinearPredictor(design, coefficients, fit.link)
