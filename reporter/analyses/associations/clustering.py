"""How much of the response's variation lies between the study's units: the intraclass correlation."""

from reporter.analyses.associations.observed import Observed
from reporter.results.associations import Clustering
from reporter.study.related.autocorrelation import intraclass_correlation


def find_clustering(observed: Observed) -> Clustering | None:
    """Of the units that one column names, those that differ most, if they plainly do."""
    study = observed.study
    if observed.measure != "mean" or study.sample.weights is not None:
        return None
    measured = (
        (stratum, intraclass_correlation(observed.values[:, None], stratum.labels))
        for stratum in study.design.strata
        if len(stratum.columns) == 1
    )
    found = (Clustering(name=s.columns[0], units=s.count, share=icc.correlation) for s, icc in measured if icc.evident)
    return max(found, key=lambda own: own.share, default=None)
