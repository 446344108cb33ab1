"""What is stored for each family. Later releases must read these fields, so none is renamed or changes its meaning.

Variables are known by their position, and levels by their position in their variable.
"""

from typing import Annotated, Literal

from pydantic import Field

from reporter.models.boosting.output import Output
from reporter.models.boosting.pairs import Pair
from reporter.models.linear.predictor import Link
from reporter.models.saved.arrays import Array, Bytes, Integers
from reporter.results.base import Part


class StoredVariable(Part):
    name: str
    column: str
    kind: Literal["numeric", "categorical", "ordered"]
    levels: tuple[str, ...] = ()
    is_date: bool = False


class StoredFilling(Part):
    """A missing value becomes `fills[j]`, and a level becomes `recodings[j][level]`: a position in `variables[j]`."""

    variables: tuple[StoredVariable, ...]
    fills: Array
    recodings: dict[int, Integers]
    gaps: tuple[int, ...]


class StoredConstant(Part):
    family: Literal["constant"] = "constant"
    value: Array


class StoredLinear(Part):
    """`coefficients` is outputs × terms: the intercept, variable j's terms from `starts[j]`, then a 0/1 term for the
    missing values of each of `indicated`. `contrasts` are levels × terms.
    """

    family: Literal["linear"] = "linear"
    filling: StoredFilling
    contrasts: dict[int, Array]
    starts: Integers
    indicated: tuple[int, ...]
    coefficients: Array
    link: Link


class StoredNodes(Part):
    """A row goes to `child` + 1 if its value is `cut` or more or, for a factor, if its level's bit in `cut` is set;
    and else to `child`. A leaf's `variable` is −1.
    """

    variable: Integers
    child: Integers
    cut: Array


class StoredSurrogate(Part):
    """`sides` is −1 for the first child, 1 for the second and 0 for no opinion: by level, or below and from `cut`."""

    variable: int
    sides: Integers
    cut: float | None


class StoredTree(Part):
    """`values` has each node's mean, or its rows in each class."""

    family: Literal["tree"] = "tree"
    filling: StoredFilling
    nodes: StoredNodes
    values: Array
    surrogates: dict[int, tuple[StoredSurrogate, ...]]


class StoredEnsemble(Part):
    """Tree t has the nodes from `first_node[t]`, and its leaves' `child` counts in `values` from `first_value[t]`."""

    family: Literal["ensemble"] = "ensemble"
    filling: StoredFilling
    nodes: StoredNodes
    values: Array
    first_node: Integers
    first_value: Integers
    prior: Array


class StoredBoosting(Part):
    """`trees` is XGBoost's own UBJSON model. `filling` is of the `factors`; `means` and `pairs` add a column each.

    If only some variables are `used`, then `variables`, `factors` and `means` count among those.
    """

    family: Literal["boosting"] = "boosting"
    variables: int
    factors: tuple[int, ...]
    filling: StoredFilling
    means: dict[int, Array]
    used: tuple[int, ...] | None = None
    pairs: tuple[Pair, ...] = ()
    trees: Bytes
    output: Output


class StoredCondition(Part):
    """Above `lower` and at most `upper`, or one of `levels`."""

    variable: int
    lower: float | None
    upper: float | None
    levels: tuple[int, ...]


class StoredRule(Part):
    conditions: tuple[StoredCondition, ...]
    intercept: float
    slopes: dict[int, float]
    limits: tuple[float, float]


class StoredRules(Part):
    """Cubist's committees, and the filled rows among which it finds `neighbours`."""

    family: Literal["rules"] = "rules"
    filling: StoredFilling
    committees: tuple[tuple[StoredRule, ...], ...]
    neighbours: int
    x: Array
    y: Array


class StoredSmoother(Part):
    """`knots` has two rows: values of a variable, and their coordinates. It and `filling` are of the `used` alone."""

    family: Literal["smoother"] = "smoother"
    used: tuple[int, ...]
    filling: StoredFilling
    knots: dict[int, Array]
    weights: Array
    smoothness: float
    centres: Array
    coefficients: Array
    slope: float
    intercepts: Array
    rooted: bool


class StoredBlend(Part):
    """The average of probabilities is raised to `sharpness`, and scaled to add up to 1."""

    family: Literal["blend"] = "blend"
    members: tuple["StoredModel", ...]
    weights: tuple[float, ...]
    sharpness: float = 1


StoredModel = Annotated[
    StoredConstant
    | StoredLinear
    | StoredTree
    | StoredEnsemble
    | StoredBoosting
    | StoredRules
    | StoredSmoother
    | StoredBlend,
    Field(discriminator="family"),
]
