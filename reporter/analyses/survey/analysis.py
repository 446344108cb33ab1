"""Each family's link with the response, given the others; and the findings brought into line with that."""

from dataclasses import replace

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.predictors import find_predictors
from reporter.analyses.survey.scales import Items, find_scales
from reporter.models.inference.contrasts import interval, limits
from reporter.models.inference.fitting import fit_regression
from reporter.results.associations import Association
from reporter.results.drivers import Driver
from reporter.results.result import Result
from reporter.results.survey import Family, NetPromoter, Survey
from reporter.stats.clustered import mean
from reporter.stats.multiplicity import holm
from reporter.study.kinds import Quantity
from reporter.study.study import Study

_PROMOTERS_FROM, _DETRACTORS_TO = 9, 6


def with_survey(result: Result, study: Study, seed: int) -> Result:
    families, promoters = _families(result, study, seed), net_promoter(study)
    if not families and not promoters:
        return result
    result = result.model_copy(update={"survey": Survey(families=families, net_promoter=promoters)})
    return _reconciled(result, families) if families else result


def net_promoter(study: Study) -> NetPromoter | None:
    if not study.roles.asks_to_recommend(study.response.name):
        return None
    column, sample = study.table.column(study.response.name), study.sample
    answers = np.array(column.levels, float)[column.values] if column.levels else column.values
    high, low = (answers >= _PROMOTERS_FROM).astype(float), (answers <= _DETRACTORS_TO).astype(float)
    net = float(sample.mean(high - low))
    found = mean(100 * (net + sample.weighted(high - low - net)), np.arange(len(sample)), sample.units)
    if sample.weight_kind == "frequency" and sample.weights is not None:
        cases = sample.weights.sum()
        found = replace(found, error=100 * np.sqrt(sample.mean((high - low - net) ** 2) / cases), freedom=round(cases))
    return NetPromoter(promoters=sample.mean(high), detractors=sample.mean(low), score=found.interval())


def _families(result: Result, study: Study, seed: int) -> list[Family]:
    """By least squares on the scores, so that a slope is in the response's own units."""
    scales, overall, sample = find_scales(study), result.explanatory, study.sample
    if not scales or not overall or overall.measure not in ("mean", "share", "upper_share"):
        return []
    observed, spoken = Observed.of(study), {a.name for a in result.associations if not a.through}
    scales = [_led_by(items, name) for items in scales if (name := next((n for n in items.names if n in spoken), None))]
    if observed.totals.shape[1] > 1 or len(scales) < 2 or overall.focus:
        return []
    items = {name for own in scales for name in own.names}
    others = [j for p in find_predictors(study) if p.name in spoken - items for j in p.positions]
    scores = {f"family:{k}": own.score(study) for k, own in enumerate(scales)}
    plain = study.recoded(replace(sample, y=observed.values, kind=Quantity()))
    fit = fit_regression(plain, seed, covariates=others, terms=scores)
    if fit is None or not set(scores) <= fit.estimated:
        return []
    slopes = [fit.slope(key) for key in scores]
    found = [
        Family(
            items=own.names,
            theme=own.theme,
            reversed=[name for name, sign in zip(own.names, own.signs, strict=True) if sign < 0],
            alpha=own.alpha,
            slope=size,
            clear=clear,
        )
        for own, slope, clear in zip(scales, slopes, holm(np.array([s.p_value[0] for s in slopes])), strict=True)
        if (size := interval(limits(slope)))
    ]
    return sorted(found, key=lambda family: (not family.clear, -abs(family.slope.estimate or 0)))


def _led_by(items: Items, name: str) -> Items:
    """With this question first. A theme runs the way of most of its questions, and any other family the way of this."""
    at = items.names.index(name)
    order = [at, *(k for k in range(len(items.names)) if k != at)]
    way = np.sign(items.signs.sum()) if items.theme and items.signs.sum() else items.signs[at]
    names, positions = tuple(items.names[k] for k in order), [items.positions[k] for k in order]
    return replace(items, names=names, positions=positions, signs=way * items.signs[order])


def _reconciled(result: Result, families: list[Family]) -> Result:
    """The question that speaks for a family has the family's verdict, and its place among the families."""
    overall, verdicts = result.explanatory, {family.items[0]: family.clear for family in families}
    assert overall
    ranked = [name for name, clear in verdicts.items() if clear]

    def reordered(names: tuple[str, ...]) -> tuple[str, ...]:
        first = next((at for at, name in enumerate(names) if name in verdicts), len(names))
        return (*names[:first], *ranked, *(name for name in names[first:] if name not in verdicts))

    def judged(found: Association) -> Association:
        if (clear := verdicts.get(found.name, found.clear)) == found.clear:
            return found
        verdict = {"clear": clear, "evidence": "clear" if clear else "none", "holds": "some" if clear else "unclear"}
        return found.model_copy(update=verdict | dict.fromkeys(("difference", "ratio", "relative", "slope", "strata")))

    associations = {found.name: judged(found) for found in result.associations}
    named, earlier = reordered(overall.named), overall.featured or ()
    featured = reordered(earlier) if verdicts.keys() & earlier else earlier
    # One point tells of every family.
    featured = tuple(name for name in featured if name not in ranked[1:])
    drivers = {associations[name].column: associations[name].direction for name in named}
    explanatory = {
        "named": named,
        "featured": featured,
        "lead": next(iter(featured), None),
        "verdict": "clear" if named else "none",
        "unsettled": tuple(name for name in featured if name not in named),
        "explained_away": tuple(name for name in overall.explained_away if name not in ranked),
    }
    update = {
        "associations": tuple(associations[name] for name in dict.fromkeys([*featured, *named, *associations])),
        "explanatory": overall.model_copy(update=explanatory),
        "drivers": tuple(Driver(name=name, direction=direction) for name, direction in drivers.items()),
    }
    return result.model_copy(update=update)
