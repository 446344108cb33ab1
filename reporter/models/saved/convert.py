"""From a fitted predictor to its stored form, and back. A family's library is imported only for its own models."""

from collections.abc import Callable
from typing import Any

import numpy as np

from reporter.models.protocol import Constant, Predict, WeightedAverage
from reporter.models.saved import schema
from reporter.study.encodings.design import Design
from reporter.study.encodings.filling import Filling
from reporter.study.sample import Variable


def store(predict: Predict) -> schema.StoredModel:
    """`predict` is an object whose `saved_as` names its family in the schema, or a method of one."""
    owner: Any = getattr(predict, "__self__", predict)
    return _FAMILIES[owner.saved_as][0](owner)


def restore(stored: schema.StoredModel) -> Predict:
    """Raises ValueError if the parts do not fit together."""
    return _FAMILIES[stored.family][1](stored)


def store_variable(variable: Variable) -> schema.StoredVariable:
    return schema.StoredVariable(**{name: getattr(variable, name) for name in schema.StoredVariable.model_fields})


def restore_variable(stored: schema.StoredVariable) -> Variable:
    return Variable(**dict(stored))


def store_filling(filling: Filling) -> schema.StoredFilling:
    variables = tuple(map(store_variable, filling.variables))
    return schema.StoredFilling(
        variables=variables, fills=filling.fills, recodings=filling.recodings, gaps=filling.gaps
    )


def restore_filling(stored: schema.StoredFilling) -> Filling:
    if stored.fills.shape != (len(stored.variables),):
        raise ValueError("the fills do not match the variables")
    return Filling(tuple(map(restore_variable, stored.variables)), stored.fills, stored.recodings, stored.gaps)


def _store_linear(model: Any) -> schema.StoredLinear:
    design = model.design
    return schema.StoredLinear(
        filling=store_filling(design.filling),
        contrasts=design.contrasts,
        starts=design.starts,
        indicated=design.flagged,
        coefficients=model.coefficients,
        link=model.link,
    )


def _restore_linear(stored: schema.StoredLinear) -> Predict:
    from reporter.models.linear.predictor import LinearPredictor

    design = Design(restore_filling(stored.filling), stored.contrasts, stored.starts, stored.indicated)
    return LinearPredictor(design, stored.coefficients, stored.link)


def _store_nodes(nodes: np.ndarray) -> schema.StoredNodes:
    return schema.StoredNodes(variable=nodes["variable"], child=nodes["child"], cut=nodes["cut"])


def _restore_nodes(stored: schema.StoredNodes, starts: np.ndarray, variables: int) -> np.ndarray:
    """Compiled code follows these positions unchecked, so each must lead onward and stay inside its own tree."""
    from reporter.models.trees.cart.kernels import NODE

    nodes = np.empty(len(stored.variable), NODE)
    nodes["variable"], nodes["child"], nodes["cut"] = stored.variable, stored.child, stored.cut
    if starts[0] != 0 or starts[-1] != len(nodes) or (np.diff(starts) < 1).any():
        raise ValueError("the trees do not match their nodes")
    for tree in np.split(nodes, starts[1:-1]):
        splits = np.flatnonzero(tree["variable"] >= 0)
        children = tree["child"][splits]
        if tree["variable"].max() >= variables or ((children <= splits) | (children >= len(tree) - 1)).any():
            raise ValueError("a split leads outside its tree")
    return nodes


def _store_tree(tree: Any) -> schema.StoredTree:
    return schema.StoredTree(
        filling=store_filling(tree.filling),
        nodes=_store_nodes(tree.grown.nodes),
        values=tree.grown.values,
        surrogates={
            node: tuple(schema.StoredSurrogate(variable=own.variable, sides=own.sides, cut=own.cut) for own in splits)
            for node, splits in tree.surrogate_splits.items()
        },
    )


def _restore_tree(stored: schema.StoredTree) -> Predict:
    from reporter.models.trees.cart.growth import Grown
    from reporter.models.trees.cart.single import Tree
    from reporter.models.trees.cart.surrogates import Surrogate

    nodes = _restore_nodes(stored.nodes, np.array([0, len(stored.values)]), len(stored.filling.variables))
    surrogates = {node: [Surrogate(**dict(own)) for own in splits] for node, splits in stored.surrogates.items()}
    grown = Grown(nodes, details=np.empty(0), values=stored.values, rows=np.empty(0))
    return Tree(grown, restore_filling(stored.filling), surrogates).predict


def _store_ensemble(ensemble: Any) -> schema.StoredEnsemble:
    trees = ensemble.trees
    return schema.StoredEnsemble(
        filling=store_filling(ensemble.filling),
        nodes=_store_nodes(trees.nodes),
        values=trees.values,
        first_node=trees.first_node,
        first_value=trees.first_value,
        prior=ensemble.prior,
    )


def _restore_ensemble(stored: schema.StoredEnsemble) -> Predict:
    from reporter.models.trees.cart.descent import Trees
    from reporter.models.trees.cart.ensemble import Ensemble

    filling, first = restore_filling(stored.filling), stored.first_value
    nodes = _restore_nodes(stored.nodes, stored.first_node, len(filling.variables))
    for tree, start in zip(np.split(nodes, stored.first_node[1:-1]), first[:-1], strict=True):
        leaves = tree["child"][tree["variable"] < 0] + start
        if leaves.min() < 0 or leaves.max() >= len(stored.values):
            raise ValueError("a leaf has no value")
    is_factor = np.array([variable.kind == "categorical" for variable in filling.variables])
    in_bag = np.zeros((len(first) - 1, 1), np.uint8)
    trees = Trees(nodes, stored.values, stored.first_node, first, in_bag, is_factor)
    return Ensemble(trees, filling, stored.prior, gains=np.empty(0), increases=np.empty(0)).predict


def _store_boosting(boosted: Any) -> schema.StoredBoosting:
    inputs = boosted.inputs
    return schema.StoredBoosting(
        variables=inputs.variables,
        factors=inputs.factors,
        filling=store_filling(inputs.filling),
        means=inputs.means,
        used=inputs.columns.used,
        pairs=inputs.columns.pairs,
        trees=np.frombuffer(boosted.model.save_raw("ubj"), np.uint8),
        output=boosted.output,
    )


def _restore_boosting(stored: schema.StoredBoosting) -> Predict:
    import xgboost

    from reporter.models.boosting.booster import BoostedTrees
    from reporter.models.boosting.inputs import Columns, Inputs

    columns = Columns(stored.used, stored.pairs)
    inputs = Inputs(stored.variables, list(stored.factors), restore_filling(stored.filling), stored.means, columns)
    model = xgboost.Booster({"nthread": 1}, model_file=bytearray(stored.trees.tobytes()))
    return BoostedTrees(inputs, model, stored.output)


def _store_rules(chosen: Any) -> schema.StoredRules:
    def condition(test: Any) -> schema.StoredCondition:
        lower, upper = (limit if np.isfinite(limit) else None for limit in (test.lower, test.upper))
        return schema.StoredCondition(variable=test.variable, lower=lower, upper=upper, levels=test.levels)

    def rule(own: Any) -> schema.StoredRule:
        conditions = tuple(map(condition, own.tests))
        return schema.StoredRule(conditions=conditions, intercept=own.intercept, slopes=own.slopes, limits=own.limits)

    model = chosen.model
    committees = tuple(tuple(map(rule, rules)) for rules in model.committees[: chosen.committees])
    return schema.StoredRules(
        filling=store_filling(model.filling), committees=committees, neighbours=chosen.neighbours, x=model.x, y=model.y
    )


def _restore_rules(stored: schema.StoredRules) -> Predict:
    from reporter.models.cubist.model import Model, Tuned
    from reporter.models.cubist.rule_sets import Rule, RuleCondition

    def rule(own: schema.StoredRule) -> Rule:
        tests = tuple(RuleCondition(**test.model_dump(exclude_none=True)) for test in own.conditions)
        return Rule(tests, own.intercept, own.slopes, rows=0, mean=0, limits=own.limits)

    committees = [list(map(rule, rules)) for rules in stored.committees]
    model = Model(committees, restore_filling(stored.filling), stored.x, stored.y)
    return Tuned(model, len(committees), stored.neighbours)


_SMOOTHER = ("weights", "smoothness", "centres", "coefficients", "slope", "intercepts", "rooted")


def _store_smoother(smoother: Any) -> schema.StoredSmoother:
    return schema.StoredSmoother(
        used=smoother.coordinates.used,
        filling=store_filling(smoother.coordinates.filling),
        knots={j: np.array(pair) for j, pair in smoother.coordinates.knots.items()},
        **{name: getattr(smoother, name) for name in _SMOOTHER},
    )


def _restore_smoother(stored: schema.StoredSmoother) -> Predict:
    from reporter.models.smoother import Coordinates, Smoother

    knots = {j: (x, z) for j, (x, z) in stored.knots.items()}
    coordinates = Coordinates(stored.used, restore_filling(stored.filling), knots)
    return Smoother(coordinates, **{name: getattr(stored, name) for name in _SMOOTHER}).predict


_FAMILIES: dict[str, tuple[Callable[[Any], schema.StoredModel], Callable[[Any], Predict]]] = {
    "constant": (lambda own: schema.StoredConstant(value=own.value), lambda stored: Constant(stored.value)),
    "linear": (_store_linear, _restore_linear),
    "tree": (_store_tree, _restore_tree),
    "ensemble": (_store_ensemble, _restore_ensemble),
    "boosting": (_store_boosting, _restore_boosting),
    "rules": (_store_rules, _restore_rules),
    "smoother": (_store_smoother, _restore_smoother),
    "blend": (
        lambda own: schema.StoredBlend(
            members=tuple(map(store, own.members)), weights=own.weights, sharpness=own.sharpness
        ),
        lambda stored: WeightedAverage(tuple(map(restore, stored.members)), stored.weights, stored.sharpness),
    ),
}
