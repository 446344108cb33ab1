"""One level's regression: of rows within their units, or of the units' mean residuals."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial, reduce

import numpy as np

from reporter.models.inference.autoregression import Order
from reporter.models.inference.covariance import Rule, Sandwich, are_clusters, likelihood_sandwich, sandwich
from reporter.models.inference.estimates import NORMAL_DF
from reporter.models.inference.frame import Block, Frame
from reporter.models.inference.layout import Units, sweep
from reporter.models.inference.separation import FAINT_PRIOR, held_back
from reporter.models.inference.working import WorkingFit, no_surer_than, regress, regress_labelled
from reporter.models.linear.families.base import Maximum
from reporter.models.linear.families.choice import family_of, fit_family, outputs_of
from reporter.models.linear.predictor import Link
from reporter.models.linear.shrinkage.problem import independent_terms

# So few clusters say too little about whether an effect varies among them.
FEWEST_HELD_CLUSTERS = 8
_VARIANCE_FOLLOWS_MEAN = ("binomial", "multinomial", "proportional_odds", "cox")
_SPREAD_BY_LIKELIHOOD = ("negative_binomial", "censored_lognormal")


@dataclass(frozen=True, eq=False)
class Solved:
    """One stage's fit to one completed matrix. `coefficients` (outputs × terms) and covariances are 0 outside `terms`.

    `absorbed` has the fixed effects of units without terms of their own. `maximum` is there if it is the whole fit.
    """

    terms: np.ndarray
    coefficients: np.ndarray
    covariance: np.ndarray
    df: float
    robust: Sandwich | None
    eta: np.ndarray
    link: Link
    separated: np.ndarray
    absorbed: dict[Units, np.ndarray] = field(default_factory=dict)
    maximum: Maximum | None = None


@dataclass(frozen=True, eq=False)
class StagePlan:
    """The variables that are compared between the units `level`, or between rows if it is None."""

    frame: Frame
    level: Units | None

    @cached_property
    def own(self) -> list[Block]:
        return [block for block in self.frame.blocks if block.level is self.level]

    @cached_property
    def coarser(self) -> list[Units]:
        """The fixed units that hold this level's, and for which no label among its own variables stands already."""
        holding = [
            u for u in self.frame.layout.fixed if u is not self.level and (not self.level or self.level.within(u))
        ]
        return [units for units in holding if not any(b.names and b.names.within(units) for b in self.own)]

    @cached_property
    def absorbed(self) -> list[Units]:
        return _finest(self.coarser)

    @cached_property
    def own_terms(self) -> np.ndarray:
        return _terms(self.own)

    def within(self, z: np.ndarray) -> Solved:
        starts = self._linearise(z, np.zeros((outputs_of(self.frame.sample), len(z))))
        maximum = starts[0].maximum
        if maximum and (not maximum.likelihood.separable or not (self.absorbed or self.frame.layout.order)):
            return self._by_likelihood(starts[0], maximum)
        return _stacked([self._within(z, start) for start in starts])

    def _within(self, z: np.ndarray, start: "_Start") -> tuple[Solved, np.ndarray]:
        layout, sample = self.frame.layout, self.frame.sample
        terms, response, weights = z[self.own_terms], start.response[None], start.weights
        order, series, prior = layout.order, layout.series, start.prior[self.own_terms]
        sampling = sample.weighted(np.ones(len(sample))) if sample.weight_kind == "survey" else None
        labels = np.isin(self.own_terms, _terms([block for block in self.own if series and block.names is series]))
        method = partial(regress_labelled, labels) if order and series and labels.any() else regress
        solve = partial(method, terms, absorbed=self.absorbed, order=order, series=series, sampling=sampling)
        fit = solve(response, weights, prior=prior)
        if order and start.maximum and sample.classes:
            # A class that persists can be fitted too well by chance, which leaves no persistence in the residuals.
            null = start.maximum.likelihood
            slopes = null.working_by_output(null.start())[0][[start.output]]
            fit = no_surer_than(fit, solve(slopes / null.weights, null.weights, prior=0 * prior))
        left = response - fit.coefficients[0] @ terms[fit.kept]
        # On a long table the sandwich sets the peak of memory.
        del terms, solve
        clusters, rule = self._clusters(start, absorbing=True)
        if sample.weights is not None and sample.weight_kind == "frequency" and not order:
            fit = replace(fit, covariance=fit.covariance / sample.weights.mean())
        robust = None
        if len(fit.kept) and (clusters or sampling is not None or family_of(sample) not in _VARIANCE_FOLLOWS_MEAN):
            robust = _working_sandwich(fit, weights, clusters, rule)
        effects = dict(zip(self.absorbed, sweep(left, weights, self.absorbed), strict=True))
        solved = self._from_working(z, start, fit, robust, np.var(left * weights) / weights.mean() ** 2 / len(sample))
        return replace(solved, absorbed=effects), fit.residuals

    def between(self, z: np.ndarray, level: Units, earlier: dict[Units | None, Solved]) -> Solved:
        """A random-effects meta-regression of the units' working responses, with Knapp and Hartung's covariance."""
        # The labels of these units, or of finer ones, would take away the very differences that are to be explained.
        given = [b for b in self.frame.blocks if b.level in earlier and not (b.names and b.names.within(level))]
        outputs = outputs_of(self.frame.sample)
        offset, doubts = np.zeros((outputs, len(z))), np.zeros((outputs, len(z), len(z)))
        for finer, solved in earlier.items():
            terms = _terms([block for block in given if block.level is finer])
            offset[:, terms] = solved.coefficients[:, terms]
            for k, doubt in enumerate(doubts):
                doubt[np.ix_(terms, terms)] = solved.covariance[np.ix_(k * len(z) + terms, k * len(z) + terms)]
        pairs = zip(self._linearise(z, offset), doubts, strict=True)
        solved = _stacked([self._between(z, level, given, start, doubt) for start, doubt in pairs])
        return replace(solved, coefficients=solved.coefficients + offset)

    def _between(
        self, z: np.ndarray, level: Units, given: list[Block], start: "_Start", doubt: np.ndarray
    ) -> tuple[Solved, np.ndarray]:
        """`doubt` is the covariance of the coefficients of the blocks that are `given`."""
        carried = _terms([block for block in given if not block.names])
        crossed = [u for u in self.frame.layout.fixed if not u.within(level) and not level.within(u)]
        crossed = _finest([units for units in crossed if not any(block.names is units for block in given)])
        inside = np.vstack([start.response, z[carried], z[self.own_terms]])
        means = sweep(inside, start.weights, [level, *crossed])[0]
        responses, terms, weights = means[: 1 + len(carried)], means[1 + len(carried) :], level.totals(start.weights)
        absorbed = [Units(units.columns, level.of_units(units.labels)) for units in self.absorbed]
        prior = start.prior[self.own_terms]
        if level.times is None:
            noise = np.sum((inside[0] * start.weights) ** 2) / start.weights.sum() / (1 - 1 / level.size)
            weights = _random_effects(regress(terms, responses[:1], weights, absorbed, prior), weights, noise)
        order = None if level.times is None else Order.of(level.times)
        fit = regress(terms, responses, weights, absorbed, prior, order)

        robust = _working_sandwich(fit, weights, None, "clearly_wider") if len(fit.kept) else None
        inherited = fit.coefficients[1:].T @ doubt[np.ix_(carried, carried)] @ fit.coefficients[1:]
        fit = replace(fit, covariance=fit.covariance + inherited)
        robust = robust and replace(robust, covariance=robust.covariance + inherited)
        left = (responses[0] - fit.coefficients[0] @ terms[fit.kept])[None]
        effects = dict(zip(self.absorbed, sweep(left, weights, absorbed), strict=True))
        solved = self._from_working(z, start, fit, robust, float(np.cov(left[0], aweights=weights)) / level.count)
        return replace(solved, absorbed=effects), fit.residuals

    def _linearise(self, z: np.ndarray, offset: np.ndarray) -> list["_Start"]:
        """For each output. `offset` holds coefficients that are taken as known."""
        sample, known, prior = self.frame.sample, offset @ z, np.zeros(len(z))
        linear = family_of(sample) == "gaussian"
        terms = np.r_[0, self.own_terms, _terms([b for b in self.frame.blocks if b.level in self.coarser])]
        if linear and sample.row_weights is None and not self.frame.layout.pooled:
            return [_Start(sample.y - known[0], np.ones(len(sample)), prior, known[0], terms)]
        design = z[terms]
        scaled = design / np.sqrt((design**2).sum(axis=1, keepdims=True) + 1e-300)
        terms = terms[independent_terms(scaled @ scaled.T, 1e-9)]
        maximum = held_back(fit_family(z[terms], sample, known, 0 if linear else FAINT_PRIOR))
        slopes, weights = maximum.likelihood.working_by_output(maximum.parameters)
        weights, eta = np.maximum(weights, 1e-8 * weights.mean()), maximum.likelihood.eta(maximum.parameters)
        prior[terms], responses = maximum.likelihood.coefficients(maximum.precision)[0], eta - known + slopes / weights
        return [_Start(responses[k], weights[k], prior, eta[k], terms, maximum, k) for k in range(len(eta))]

    def _by_likelihood(self, start: "_Start", maximum: Maximum) -> Solved:
        likelihood, sample, count = maximum.likelihood, self.frame.sample, maximum.coefficients.size
        dispersion, df = likelihood.dispersion(maximum.parameters), max(likelihood.sample_size - count, 1)
        if likelihood.name in _SPREAD_BY_LIKELIHOOD:
            # A spread that is fitted by maximum likelihood is too small by the degrees of freedom that the mean takes.
            dispersion = likelihood.sample_size / df
        clusters, rule = self._clusters(start, absorbing=False)
        free = likelihood.name not in _VARIANCE_FOLLOWS_MEAN and sample.weights is None
        robust = likelihood_sandwich(maximum, clusters, rule) if clusters or rule == "always" or free else None
        place = np.kron(np.eye(likelihood.outputs), np.eye(len(start.prior))[:, start.terms])
        return Solved(
            start.terms,
            (place @ maximum.coefficients.ravel()).reshape(likelihood.outputs, -1),
            place @ maximum.bread[:count, :count] @ place.T * (1 if dispersion is None else dispersion),
            NORMAL_DF if dispersion is None else df,
            robust and Sandwich(place @ robust.covariance @ place.T, np.maximum(place @ robust.df, 1), rule),
            likelihood.eta(maximum.parameters),
            maximum.link,
            start.separated,
            maximum=maximum,
        )

    def _from_working(
        self, z: np.ndarray, start: "_Start", fit: WorkingFit, robust: Sandwich | None, of_mean: float
    ) -> Solved:
        """The working regression has no intercept, so the mean's variance `of_mean` is put beside its covariance."""
        terms = np.r_[0, self.own_terms[fit.kept]]
        coefficients, moved = np.zeros((1, len(z))), np.zeros(len(z))
        coefficients[0, terms[1:]] = fit.coefficients[0]
        if start.maximum:
            moved[start.terms] = -start.maximum.coefficients[start.output]
        centre = z[terms[1:]] @ start.weights / start.weights.sum()
        eta = start.eta + (coefficients[0] + moved)[terms[1:]] @ (z[terms[1:]] - centre[:, None])
        if not start.maximum:
            eta += self.frame.sample.y.mean() - eta.mean()
        place = np.eye(len(z))[:, terms]
        uncentre = place.copy()
        uncentre[0, 1:] = -centre

        def with_intercept(covariance: np.ndarray) -> np.ndarray:
            padded = np.pad(covariance, (1, 0))
            padded[0, 0] = of_mean
            return uncentre @ padded @ uncentre.T

        covariance = fit.covariance
        if start.separated.any():
            # Separated classes leave no residuals, which is no evidence that the estimates are exact.
            covariance = max(covariance, fit.bread, key=np.trace)
        if robust:
            df = np.maximum(place @ np.r_[fit.df, robust.df], 1)
            robust = Sandwich(with_intercept(robust.covariance), df, robust.rule)
        link = start.maximum.link if start.maximum else Link(name="identity")
        covariance, residual_df = with_intercept(covariance), max(fit.df, 1)
        return Solved(terms, coefficients, covariance, residual_df, robust, eta[None], link, start.separated)

    def _clusters(self, start: "_Start", absorbing: bool) -> tuple[Units | None, Rule]:
        """The units that the rows' sandwich counts as independent, and when it is believed."""
        layout, sample = self.frame.layout, self.frame.sample
        # A sandwich knows nothing of an unknown process in time, and under separation it has no residuals to go by.
        cautious = bool(layout.order) or start.separated.any()
        design: Rule | None = None if sample.weight_kind != "survey" else "wider" if cautious else "always"
        if design and sample.psus is not None:
            return Units.of((), sample.psus), design
        held = [block.names for block in self.own if block.names] + (self.absorbed if absorbing else [])
        candidates = [*layout.strata, layout.periods if absorbing else layout.stretches, layout.loose]
        if layout.periods and absorbing:
            held, candidates = [*held, layout.periods], candidates[:-1]
        elif layout.periods and layout.periods.holds(self.frame.average[self.own_terms]):
            candidates.insert(0, layout.stretches)
        for units in filter(None, candidates):
            is_held = any(other.within(units) for other in held)
            if are_clusters(units) and (units.count >= FEWEST_HELD_CLUSTERS or not is_held):
                # Nothing says that single rows next in time are related, so the sandwich has to show it.
                doubted = units is layout.stretches and layout.periods and not are_clusters(layout.periods)
                return units, design or ("clearly_wider" if is_held or doubted else "wider")
        # A sample that lacks its share of huge amounts looks both lower and steadier than it should.
        design = design or ("wider" if family_of(sample) == "gamma" else None)
        return None, design or ("clearly_wider" if cautious else "clearly_differs")


@dataclass(frozen=True, eq=False)
class _Start:
    """The working response (less any offset) and weights at a likelihood's maximum; for a quantity, the data."""

    response: np.ndarray
    weights: np.ndarray
    prior: np.ndarray
    eta: np.ndarray
    terms: np.ndarray
    maximum: Maximum | None = None
    output: int = 0

    @property
    def separated(self) -> np.ndarray:
        return self.prior > FAINT_PRIOR


def _stacked(fits: list[tuple[Solved, np.ndarray]]) -> Solved:
    """One fit from those of each output. Their estimates are correlated as their residuals are."""
    solved = [own for own, _ in fits]
    if len(solved) == 1:
        return solved[0]
    terms, ones = reduce(np.intersect1d, [own.terms for own in solved]), np.ones_like(solved[0].covariance)
    residuals = np.array([r / (np.linalg.norm(r) + 1e-300) for _, r in fits])
    # A little independence keeps the whole positive definite where the residuals are fewer than the outputs.
    correlations = np.where(np.eye(len(fits)), 1, 0.98 * residuals @ residuals.T)

    def joint(covariances: list[np.ndarray]) -> np.ndarray:
        roots = np.vstack([(v * np.sqrt(np.maximum(s, 0))) @ v.T for s, v in map(np.linalg.eigh, covariances)])
        return np.kron(correlations, ones) * (roots @ roots.T)

    sandwiches, robust = [own.robust for own in solved if own.robust], None
    if len(sandwiches) == len(solved):
        df = np.concatenate([own.df for own in sandwiches])
        robust = Sandwich(joint([own.covariance for own in sandwiches]), df, sandwiches[0].rule)
    return replace(
        solved[0],
        terms=terms,
        coefficients=np.vstack([own.coefficients for own in solved]),
        covariance=joint([own.covariance for own in solved]),
        robust=robust,
        eta=np.vstack([own.eta for own in solved]),
        absorbed={units: np.vstack([own.absorbed[units] for own in solved]) for units in solved[0].absorbed},
    )


def _terms(blocks: list[Block]) -> np.ndarray:
    return np.concatenate([np.zeros(0, np.intp), *(block.terms for block in blocks)])


def _finest(divisions: list[Units]) -> list[Units]:
    """Those that hold no earlier one. They are sorted from the finest."""
    return [units for i, units in enumerate(divisions) if not any(finer.within(units) for finer in divisions[:i])]


def _working_sandwich(fit: WorkingFit, weights: np.ndarray, clusters: Units | None, rule: Rule) -> Sandwich:
    """The intercept that was absorbed still has leverage."""
    influence = np.pad(fit.bread, ((1, 0), (0, 0))) @ fit.root
    influence *= fit.residuals
    found = sandwich(influence, np.vstack([np.sqrt(weights), fit.root]), clusters, rule)
    # Absorbed units take degrees of freedom from the residuals too. Clusters that hold them lose nothing by it.
    lost = 1 if clusters else (len(weights) - len(influence)) / max(fit.df, 1)
    return Sandwich(lost * found.covariance[1:, 1:], np.minimum(found.df[1:], max(fit.df, 1)), rule)


def _random_effects(fit: WorkingFit, weights: np.ndarray, noise: float) -> np.ndarray:
    """The units' weights, given DerSimonian and Laird's estimate of the variance between them."""
    reach = (weights.sum() - weights @ weights / weights.sum()) * max(fit.df, 1) / (len(weights) - 1)
    between = max(fit.residuals @ fit.residuals - fit.df * noise, 0) / reach
    return 1 / (1 / weights + between / max(noise, 1e-6 * between, 1e-300))
