"""One classification or regression tree, grown, pruned and cross-validated as rpart does."""

from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from reporter.models import protocol
from reporter.models.nesting import some_rows
from reporter.models.protocol import Fit, Request, cross_fit, from_folds
from reporter.models.trees.cart import studies
from reporter.models.trees.cart.encoding import EXACT_BINS, encode
from reporter.models.trees.cart.kernels import ENTROPY, GINI, QUICK_GINI, SQUARED_ERROR, Rules
from reporter.models.trees.cart.outline import outline
from reporter.models.trees.cart.single import Tree, cp_table, root_risk
from reporter.results.trees import TreeResult
from reporter.study.sample import Sample
from reporter.study.transforms import SCALES

# 2¹⁷ subsets at a node take a few milliseconds, and each further level doubles that.
SUBSET_LEVELS = 18
# On a larger table the unpruned tree only suggests variables to draw, for which a sample serves.
UNPRUNED_CELLS = 5_000_000


class Parameters(protocol.Parameters):
    """As in rpart, `minsplit` is 20 or three times `minbucket`, and `minbucket` is a third of `minsplit`."""

    cp: float = Field(default=0.01, ge=0, le=1)
    minsplit: int | None = Field(default=None, ge=1, le=10**9)
    minbucket: int | None = Field(default=None, ge=1, le=10**9)
    maxdepth: int = Field(default=6, ge=1, le=30)
    split: Literal["gini", "entropy", "information"] = "gini"


def fit(request: Request) -> Fit:
    training, sample = request.training, request.training.sample
    rules = _rules(request.parameters, sample)
    learn = partial(_learn, rules, request.parameters.cp, root_risk(sample) if request.explain else None, len(sample))
    (final, _), by_fold = cross_fit(request, learn)
    result = _describe(request, rules, final, [twin for _, twin in by_fold]) if request.explain else TreeResult()
    return from_folds(training, final.predict, [tree.predict for tree, _ in by_fold], result)


def _rules(chosen: Parameters, sample: Sample) -> Rules:
    minsplit = chosen.minsplit or (3 * chosen.minbucket if chosen.minbucket else 20)
    minbucket = chosen.minbucket or max(1, round(minsplit / 3))
    impurity = GINI if chosen.split == "gini" else ENTROPY
    criterion = sample.kind.pick({"regression": SQUARED_ERROR, "binary": impurity, "multiclass": impurity})
    return Rules(criterion, minsplit, minbucket, chosen.maxdepth, len(sample.variables), SUBSET_LEVELS, 0.0)


def _learn(rules: Rules, cp: float, risk: float | None, rows: int, sample: Sample, seed: int) -> tuple[Tree, Tree]:
    """The tree that predicts, pruned against its own rows' risk; and its twin for the complexity table.

    As in rpart, the twin is pruned against the `risk` of all training `rows`, scaled to the fold's size. Without a
    `risk`, no twin is wanted.
    """
    encoded = encode(sample, EXACT_BINS)
    own = cp * root_risk(sample)
    alphas = (own, own if risk is None else cp * risk * (len(sample) / rows))
    trees = {alpha: Tree.learn(sample, rules._replace(alpha=alpha), encoded) for alpha in set(alphas)}
    return trees[alphas[0]], trees[alphas[1]]


def _describe(request: Request, rules: Rules, final: Tree, by_fold: list[Tree]) -> TreeResult:
    sample, cp = request.training.sample, request.parameters.cp
    folds = zip(by_fold, request.training.folds, strict=True)
    table = cp_table(final, cp, [(tree, sample.view(fold.held)) for tree, fold in folds if not fold.repeat])
    errors = np.array([row.xerror for row in table])
    lowest = int(errors.argmin())
    used = _by_gain(final)
    settings = {"cp": cp, "minsplit": rules.minsplit, "minbucket": rules.minbucket, "maxdepth": rules.maxdepth}
    return TreeResult(
        parameters=settings | {GINI: {"split": "gini"}, ENTROPY: {"split": "entropy"}}.get(rules.criterion, {}),
        cp_table=table,
        lowest=lowest,
        simplest=int(np.argmax(errors <= errors[lowest] + table[lowest].xstd)),
        nodes=outline(final, sample, SCALES[request.transform].back(sample.y) if request.transform else None),
        variables=tuple(sample.variables[j].name for j in used),
        filled=tuple(sample.variables[j].name for j in used if j in final.filling.gaps),
        **({} if request.workshop else _further(request, rules, final)),
    )


def _further(request: Request, rules: Rules, final: Tree) -> dict[str, Any]:
    sample, cp = request.training.sample, request.parameters.cp
    # These refits have no counterpart in rpart, so they need not round as it does.
    rules = rules._replace(criterion=QUICK_GINI) if rules.criterion == GINI else rules
    whole = sample.x.size <= UNPRUNED_CELLS
    some = sample if whole else sample.take(some_rows(len(sample), studies.most_rows(sample), request.seed))
    unpruned = Tree.learn(some, rules._replace(alpha=-np.inf, maxdepth=30), with_surrogates=False)
    leading = list(dict.fromkeys([*_by_gain(final), *_by_gain(unpruned)[:20]])) if final.grown.is_split[0] else []
    name, picture = ("steps", studies.steps) if final.is_regression else ("regions", studies.regions)
    return {
        # Counted as rpart does at cp 0, which drops the splits that save nothing.
        "unpruned_leaves": int((unpruned.complexity > 0).sum()) + 1 if whole else None,
        "studies": studies.study(final, request.training, rules, cp, request.seed),
        name: picture(sample, leading, rules, cp, request.seed),
    }


def _by_gain(tree: Tree) -> list[int]:
    """The variables that a tree splits on, by the impurity that they remove."""
    splits = tree.grown.is_split
    gains = np.bincount(tree.grown.nodes["variable"][splits], tree.grown.details["gain"][splits])
    return [int(j) for j in np.argsort(-gains, kind="stable") if gains[j] > 0]
