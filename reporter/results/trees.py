"""Trees and their ensembles."""

from typing import Literal

from reporter.results.base import ColumnName, Level, Number, Part
from reporter.results.cells import Cells
from reporter.results.model import ModelResult


class CpRow(Part):
    """One row of rpart's complexity table. Errors are shares of the root's."""

    cp: float
    nsplit: int
    rel_error: float
    xerror: float
    xstd: float


class Condition(Part):
    """A variable is from `lower` up to, but not including, `upper`; or, for a factor, one of `levels`.

    `other_levels` are those of the variable that are ruled out. Dates are in days since 1970. Rounded to
    `digits` significant digits, the limits still divide the training rows in the same way.
    """

    variable: ColumnName
    lower: float | None = None
    upper: float | None = None
    digits: int = 6
    levels: tuple[Level, ...] = ()
    other_levels: tuple[Level, ...] = ()
    ordered: bool = False


class TreeNode(Part):
    """`step` leads here from the parent, and `conditions` from the root, with one for each variable.

    `mean` is on the scale that was modelled and `original_mean` in the response's units; `shares` are of the classes.
    `children` are positions among the nodes. A node with `leaves` above 1 and no children stands for a whole branch.
    """

    rows: int
    step: Condition | None = None
    conditions: tuple[Condition, ...] = ()
    mean: Number = None
    original_mean: Number = None
    shares: tuple[float, ...] = ()
    children: tuple[int, ...] = ()
    leaves: int = 1


class ErrorCurve(Part):
    """Error at each setting, over repeated splits: RMSE, or the share misclassified. `spread` is its SD over splits."""

    settings: tuple[float, ...]
    train: tuple[float, ...]
    held_out: tuple[float, ...]
    spread: tuple[float, ...]
    best: int


class SplitSurvival(Part):
    """How often resampled trees use a top split's variable first (or in their first two levels), and where they cut."""

    variable: str
    depth: int
    share: float
    cuts: tuple[float, float] | None = None


class TreeStudies(Part):
    """Refits on `rows` of the training rows. `rival` is the variable most often first when the tree's own is not.

    `overgrows` says that the deepest tree is clearly worse than the best, `firm` which splits resampling leaves in
    place, and `rivalled` that the rival comes first often.
    """

    rows: int
    splits: int
    by_depth: ErrorCurve
    by_cp: ErrorCurve
    resamples: int
    survival: tuple[SplitSurvival, ...] = ()
    rival: SplitSurvival | None = None
    overgrows: bool = False
    firm: Literal["none", "first", "top"] = "none"
    rivalled: bool = False


class Steps(Part):
    """A tree and a straight line, each fitted to one predictor alone, and where the rows lie.

    The tree predicts `heights[i]` from `edges[i]` to `edges[i + 1]`; `line` has the line's value at both outer edges.
    """

    variable: str
    cells: Cells = Cells()
    edges: tuple[float, ...]
    heights: tuple[float, ...]
    line: tuple[float, float]
    tree_rmse: float
    line_rmse: float


class Region(Part):
    """A rectangle, and the position of the class predicted in it."""

    x: tuple[float, float]
    y: tuple[float, float]
    predicted: int


class Regions(Part):
    """A tree fitted to two predictors alone, and where the rows of each class lie."""

    variables: tuple[str, str]
    cells: Cells = Cells()
    regions: tuple[Region, ...]
    accuracy: float


class TreeResult(ModelResult):
    """`nodes` start with the root, and children come in the order in which pruning would keep them.

    `lowest` and `simplest` are rows of `cp_table`: the least xerror, and the first within one xstd of it.
    """

    family: Literal["tree"] = "tree"
    cp_table: tuple[CpRow, ...] = ()
    lowest: int = 0
    simplest: int = 0
    nodes: tuple[TreeNode, ...] = ()
    variables: tuple[str, ...] = ()
    filled: tuple[str, ...] = ()
    unpruned_leaves: int | None = None
    studies: TreeStudies | None = None
    steps: Steps | None = None
    regions: Regions | None = None


class Share(Part):
    """A variable's share of some total."""

    variable: str
    share: float


class Change(Part):
    """One model's held-out error over another's, less 1."""

    ratio: float = 0
    verdict: Literal["better", "alike", "worse"] = "alike"


class BaggingResult(ModelResult):
    """`rows_per_tree` is set if each tree drew fewer rows than there are. `first_splits` are shares of the trees."""

    family: Literal["bagging"] = "bagging"
    mean_leaves: float = 1
    rows_per_tree: int | None = None
    first_splits: tuple[Share, ...] = ()
    against_tree: Change | None = None


class ForestImportance(Part):
    """randomForest's measures. `increase` is the mean rise in a tree's out-of-bag error from shuffling the variable.

    `z` is that over its standard error (%IncMSE, MeanDecreaseAccuracy), and `purity` the impurity removed per tree.
    """

    variable: str
    increase: float
    z: float
    purity: float
    purity_share: float


class ForestResult(ModelResult):
    """`oob_error` is the mean squared error or the share misclassified; `explained` is 1 − that MSE / variance."""

    family: Literal["forest"] = "forest"
    variables: int = 1
    mean_leaves: float = 1
    rows_per_tree: int | None = None
    oob_error: Number = None
    explained: Number = None
    importance: tuple[ForestImportance, ...] = ()


class Trial(Part):
    """Settings that were tried, the rounds at which they did best, and their held-out RMSE or log loss there."""

    settings: dict[str, int | float | bool]
    rounds: int = 0
    error: float
    chosen: bool = False


class BoostingResult(ModelResult):
    """`importance` has shares of the total gain. `tuning_rows` is set if the search used a sample.

    `capped` says that the limit on rounds, and not the search, decided where to stop.
    """

    family: Literal["boosting"] = "boosting"
    importance: tuple[Share, ...] = ()
    trials: tuple[Trial, ...] = ()
    tuning_rows: int | None = None
    capped: bool = False


class CubistRule(Part):
    """Where the conditions hold, the intercept plus each slope times its variable; the largest terms come first."""

    conditions: tuple[Condition, ...] = ()
    rows: int
    mean: float
    intercept: float
    slopes: dict[str, float] = {}


class CubistResult(ModelResult):
    """`rules` are the widest of the first committee's `rule_count`.

    `tested` and `used` are the shares of covered rows whose rule has the variable in its conditions, or its formula.
    """

    family: Literal["cubist"] = "cubist"
    sampled_rows: int | None = None
    trials: tuple[Trial, ...] = ()
    rule_count: int = 0
    rules: tuple[CubistRule, ...] = ()
    tested: tuple[Share, ...] = ()
    used: tuple[Share, ...] = ()


class BlendMember(Part):
    """A model's weight, its range over the folds, and its own cross-validated RMSE or log loss."""

    model: str
    weight: float
    weights: tuple[float, float]
    error: float


class BlendResult(ModelResult):
    """`members` are all that were offered, heaviest first. `error` is the blend's own, on the same rows.

    `sampled_rows` is set if the kernel smoother learned from a sample. `sharpness` is the power to which averaged
    probabilities are raised.
    """

    family: Literal["blend"] = "blend"
    members: tuple[BlendMember, ...] = ()
    error: Number = None
    against_best: Change = Change()
    sampled_rows: int | None = None
    sharpness: float = 1


TreeFamilies = TreeResult | BaggingResult | ForestResult | BoostingResult | CubistResult | BlendResult
