"""Linear and penalised models."""

from typing import Literal

from reporter.results.base import ColumnName, Interval, Level, LevelMention, Number, Part
from reporter.results.cells import Cells
from reporter.results.model import ModelResult

# How a size reads: in the response's units, as a percentage of it (everywhere, or at a typical row), or as a
# multiplier of the odds, the mean, the rate or the hazard.
Scale = Literal["difference", "percent", "percent_at_typical", "odds_ratio", "mean_ratio", "rate_ratio", "hazard_ratio"]
Intervals = Literal["classical", "hc2", "hc3", "cluster", "survey"]
FamilyName = Literal[
    "gaussian", "binomial", "multinomial", "poisson", "quasipoisson", "negative_binomial", "gamma", "tweedie",
    "quasibinomial", "proportional_odds", "cox", "censored_lognormal",
]  # fmt: skip
Shape = Literal["unclear", "rising", "falling", "hump", "dip", "irregular"]
# The residuals' spread as the fitted value rises. `uneven` varies with the predictors in some other way.
Spread = Literal["even", "widening", "narrowing", "uneven"]


class Term(Part):
    """A column of the design matrix. `term` is spelled as R spells it; the other fields say what it stands for."""

    term: str
    kind: Literal["intercept", "numeric", "treatment", "polynomial", "missing", "threshold", "scale"]
    variable: ColumnName | None = None
    level: Level | None = None
    reference: LevelMention | None = None
    degree: int | None = None


class Weight(Term):
    """A term's coefficient, and the same per standard deviation of the term. `outcome` is one of several classes."""

    outcome: str | None = None
    estimate: Number = None
    standardised: Number = None


class Coefficient(Weight):
    """A row of R's coefficient table. An aliased term has no numbers, and a separated one has no finite estimate."""

    std_error: Number = None
    statistic: Number = None
    p_value: Number = None
    lower: Number = None
    upper: Number = None
    aliased: bool = False
    separated: bool = False


class TermTest(Part):
    """An F test, or a chi-squared test when there is no `df_residual`. It is Wald's unless `likelihood_ratio`."""

    statistic: Number
    df: int
    df_residual: Number = None
    p_value: Number
    likelihood_ratio: bool = False


class Contrast(Part):
    """The size of a step in a number, or of a level against the first. A separated or aliased one has no size.

    A `thin` level has too few rows to compare. `extreme` names the parts of `size` that are odds ratios too far from 1
    to quote. `direction` and `lead` are null, except in a result of release 0.2 or earlier.
    """

    level: Level | None = None
    outcome: str | None = None
    rows: int | None = None
    size: Interval | None = None
    direction: Literal["up", "down", "unclear"] | None = None
    p_value: Number = None
    separated: bool = False
    lead: bool | None = None
    thin: bool = False
    extreme: tuple[Literal["estimate", "lower", "upper"], ...] = ()


class LevelMean(Part):
    """The fitted response at one level, with every other term at its average; for classes, a probability."""

    level: Level
    rows: int
    mean: Interval | None


class TermEffect(Part):
    """What the model says about one variable, other things being equal.

    `test` is the classical test of all its terms. `p_value` and the contrasts use the result's `intervals`. `strength`
    is the standard deviation of the variable's part of the fit. `outcome` is the class whose odds it moves most surely.
    Verdicts are the findings' alone: `clear`, `lead`, `shape` and `landmarks` are set only by release 0.2 or earlier.
    """

    variable: ColumnName
    kind: Literal["numeric", "categorical", "ordered"]
    test: TermTest
    p_value: Number
    clear: bool | None = None
    strength: Number = None
    step: Number = None
    is_date: bool = False
    reference: LevelMention | None = None
    reference_rows: int | None = None
    outcome: str | None = None
    contrasts: tuple[Contrast, ...] = ()
    means: tuple[LevelMean, ...] = ()
    shape: Shape | None = None
    landmarks: tuple[LevelMention, ...] = ()
    lead: bool | None = None
    thin_reference: bool = False


class Basis(Part):
    """The rows that the coefficient table rests on, out of `training_rows`. With `all_rows`, test rows too.

    `method` is all rows, complete rows, or multiple imputation; `untested` is the prediction model's coefficients
    with no tests, where none would be valid. `left_out` has the variables too rarely observed to impute.
    """

    method: Literal["all", "complete", "imputed", "untested"]
    rows: int
    training_rows: int
    sampled: bool = False
    imputations: int = 0
    left_out: tuple[str, ...] = ()
    all_rows: bool = False


class Summary(Part):
    """The foot of R's `summary`. Least squares fills the first group of fields, and other families the second.

    `theta` is a negative binomial's: its variance is μ + μ²/θ.
    """

    df_residual: int
    overall: TermTest | None = None
    log_likelihood: Number = None
    aic: Number = None
    bic: Number = None
    residual_quantiles: tuple[float, ...] = ()

    sigma: Number = None
    r2: Number = None
    adjusted_r2: Number = None
    skewness: Number = None
    kurtosis: Number = None
    durbin_watson: Number = None

    deviance: Number = None
    null_deviance: Number = None
    pseudo_r2: Number = None
    dispersion: Number = None
    theta: Number = None


class Inflation(Part):
    """The variance inflation factor; for a factor, the generalised one to the power 1/df."""

    variable: str
    vif: float


class Influence(Part):
    """`row` is a position among the rows that the table is drawn from."""

    row: int
    cooks_distance: float
    leverage: float


class Proportionality(Part):
    """The test that a variable's hazard ratio changes over time, or its odds ratio from threshold to threshold."""

    variable: str
    test: TermTest


class Residuals(Part):
    """Residuals against fitted values, normal quantiles and leverage, and their mean in bins of the fitted value.

    `far` counts the standardised residuals beyond ±3.
    """

    spread: Cells = Cells()
    normal: Cells = Cells()
    influence: Cells = Cells()
    far: int = 0
    bin_fitted: tuple[float, ...]
    bin_residual: tuple[float, ...]


class Diagnostics(Part):
    """`inflation` and `influential` run from the largest. The fields after them are for least squares only.

    `heteroscedasticity_p` is from the Breusch–Pagan test and `white_p` from a short form of White's.
    `spread_ratio` compares the residuals' spread in the highest and lowest thirds of the fitted values.
    `curvature_share` is the share of residual variance that powers of the fitted value explain. `far_share` is the
    share of standardised residuals beyond ±3. The last group of fields are the verdicts on these numbers.
    """

    inflation: tuple[Inflation, ...]
    influential: tuple[Influence, ...] = ()
    heteroscedasticity_p: Number = None
    white_p: Number = None
    spread_ratio: Number = None
    curvature_p: Number = None
    curvature_share: Number = None
    far_share: Number = None
    residuals: Residuals | None = None
    proportionality: tuple[Proportionality, ...] = ()

    inflated: tuple[str, ...] = ()
    influential_rows: int = 0
    spread: Spread = "even"
    curved: bool = False
    heavy_tails: bool = False
    disproportionate: tuple[str, ...] = ()

    @property
    def spread_p(self) -> float | None:
        return min((p for p in (self.heteroscedasticity_p, self.white_p) if p is not None), default=None)


class Rung(Part):
    """A model on the ladder and its RMSE or log loss. `variable` is the one used alone, or the one just added."""

    kind: Literal["mean", "single", "added", "all"]
    variable: str | None = None
    size: int
    train: float
    held_out: float


class Ladder(Part):
    """`enough` is the fewest predictors whose held-out error cannot be told from the lowest.

    `rest` is the verdict on adding all the others.
    """

    rungs: tuple[Rung, ...]
    enough: int
    rest: Literal["no_gain", "unsure_gain", "overfit"] = "no_gain"


class LinearResult(ModelResult):
    """The regression of the response's `distribution`, against any `reference_class`. Strong `effects` come first.

    `intervals` names the covariance behind `effects`; `coefficients` are classical, or a survey's.
    `sampled_rows` is set when the prediction model was fitted to a sample. `unseen` has the factors with a level that
    no training row has, and `lumped` those whose rarest levels were merged. An `exact` fit leaves only rounding error,
    so it has no tests. `beats_chance` is null, except in a result of release 0.2 or earlier.
    """

    family: Literal["linear"] = "linear"
    distribution: FamilyName | None = None
    coefficients: tuple[Coefficient, ...] = ()
    basis: Basis | None = None
    summary: Summary | None = None
    beats_chance: bool | None = None
    scale: Scale = "difference"
    reference_class: str | None = None
    intervals: Intervals = "classical"
    clusters: int | None = None
    effects: tuple[TermEffect, ...] = ()
    aliased: tuple[str, ...] = ()
    separated: tuple[str, ...] = ()
    completely_separated: bool = False
    exact: bool = False
    unseen: tuple[str, ...] = ()
    lumped: tuple[str, ...] = ()
    diagnostics: Diagnostics | None = None
    ladder: Ladder | None = None
    sampled_rows: int | None = None


class Trace(Term):
    """One term's standardised coefficient at each penalty of the path."""

    outcome: str | None = None
    values: tuple[float, ...]


class PenaltyPath(Part):
    """From the largest penalty down: cross-validated MSE or deviance, its standard error, and the terms in use."""

    lambdas: tuple[float, ...]
    error: tuple[float, ...]
    std_error: tuple[float, ...]
    kept: tuple[int, ...]
    traces: tuple[Trace, ...]


class Kept(Part):
    """A variable that a penalised model uses. `size` is for a number's `step`, on the result's `scale`.

    An `extreme` size is an odds ratio too far from 1 to quote.
    """

    variable: str
    strength: float
    step: Number = None
    is_date: bool = False
    size: Number = None
    direction: Literal["up", "down"] | None = None
    extreme: bool = False


class PenalisedResult(ModelResult):
    """`coefficients` are at `penalty`: `lambda_min`, unless the user `fixed` another. Very many are cut to the largest.

    `kept` runs from the strongest. `shrinkage` is the length of the standardised coefficients as a share of their
    length at the end of the path, and `shrunk` says that it is worth a mention. `shortened` says that a large problem
    took fewer steps along the path.
    """

    family: Literal["penalised"] = "penalised"
    alpha: Number = None
    phi: Number = None
    relaxation: Number = None
    lambda_min: float
    lambda_1se: float
    penalty: float
    fixed: bool = False
    coefficients: tuple[Weight, ...]
    terms: int
    terms_kept: int
    terms_kept_1se: int
    kept: tuple[Kept, ...]
    dropped: tuple[str, ...]
    scale: Scale = "difference"
    shrinkage: Number = None
    shrunk: bool = False
    path: PenaltyPath
    filled: bool = False
    shortened: bool = False
    sampled_rows: int | None = None


LinearFamilies = LinearResult | PenalisedResult
