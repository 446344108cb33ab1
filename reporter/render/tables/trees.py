"""Tables for trees and their ensembles."""

from collections.abc import Sequence

from reporter.render.tables import ReportColumn, ReportTable
from reporter.render.text import conditions, numbers
from reporter.render.text.names import Names
from reporter.results.trees import (
    BlendResult,
    BoostingResult,
    CubistResult,
    CubistRule,
    ForestResult,
    TreeNode,
    TreeResult,
)

TOP = 10
RULES_SHOWN = 5
TERMS_SHOWN = 4


def leaves(names: Names, nodes: Sequence[TreeNode]) -> ReportTable:
    response, rows = names.result.response, []
    if len(response.classes) > 2:
        outcome = [ReportColumn("Predicts"), ReportColumn("Its share", "percent", 0)]
    elif response.classes:
        outcome = [ReportColumn(f"Share in class {response.classes[1]}", "percent", 0)]
    else:
        outcome = [ReportColumn(f"Mean {names.with_unit(response.name)}", "number")]
        outcome += [ReportColumn(f"Mean {response.transform}", "number")] if response.transform else []
    for number, at in enumerate(conditions.leaves_in_order(nodes), 1):
        node = nodes[at]
        values: Sequence[object] = [node.original_mean, node.mean][not response.transform :]
        if node.shares:
            largest = max(node.shares)
            values = (
                [response.classes[node.shares.index(largest)], largest] if len(node.shares) > 2 else [node.shares[1]]
            )
        rule = conditions.rule(names, node.conditions) + (f" (then {node.leaves} leaves)" if node.leaves > 1 else "")
        rows.append((number, rule, node.rows, *values))
    return ReportTable(
        [ReportColumn("Leaf", "count"), ReportColumn("Rule"), ReportColumn(names.rows.capitalize(), "count"), *outcome],
        rows,
    )


def complexity(names: Names, tree: TreeResult) -> ReportTable:
    columns = [ReportColumn("CP", "number"), ReportColumn("Splits", "count")]
    columns += [
        ReportColumn(header, "number", 4)
        for header in ("Relative error", "Cross-validated error", "Its standard error")
    ]
    rows = [(row.cp, row.nsplit, row.rel_error, row.xerror, row.xstd) for row in tree.cp_table]
    return ReportTable(columns, rows, strong=[tree.lowest], limit=120)


def side_by_side(names: Names, forest: ForestResult | None, boosting: BoostingResult | None) -> ReportTable:
    """Every variable that either model uses, by its better rank."""
    shuffled = {
        own.variable: (rank, own.z, own.purity) for rank, own in enumerate(forest.importance if forest else (), 1)
    }
    gains = {own.variable: (rank, own.share) for rank, own in enumerate(boosting.importance if boosting else (), 1)}
    parts = [(ranked, width) for ranked, width in ((shuffled, 3), (gains, 2)) if ranked]
    order = sorted(
        {**shuffled, **gains}, key=lambda name: min(ranked[name][0] for ranked, _ in parts if name in ranked)
    )
    z = "%IncMSE" if names.result.task == "regression" else "Accuracy score"
    columns = [ReportColumn("Variable")]
    columns += (
        [ReportColumn("Forest rank", "count"), ReportColumn(z, "number", 1), ReportColumn("Node purity", "number")]
        if shuffled
        else []
    )
    columns += [ReportColumn("Boosting rank", "count"), ReportColumn("Gain", "percent")] if gains else []
    rows = [
        (names.label(name), *(v for ranked, width in parts for v in ranked.get(name, [None] * width))) for name in order
    ]
    return ReportTable(columns, rows, limit=TOP)


def boosting_trials(names: Names, boosting: BoostingResult) -> ReportTable:
    error = ReportColumn(f"Held-out {names.metric(names.result.comparison.metric)}", "number")
    columns = [ReportColumn("Trees"), ReportColumn("Variables for each split", "percent", 0)]
    rows = [
        (f"Depth {own['depth']}{', multiplying' * bool(own['log_scale'])}", own["colsample"], trial.rounds, trial.error)
        for trial in boosting.trials
        for own in [trial.settings]
    ]
    strong = [k for k, trial in enumerate(boosting.trials) if trial.chosen]
    return ReportTable([*columns, ReportColumn("Best rounds", "count"), error], rows, strong=strong)


def cubist_trials(names: Names, cubist: CubistResult) -> ReportTable:
    errors = {(t.settings["committees"], t.settings["neighbors"]): t.error for t in cubist.trials}
    committees, neighbours = (sorted(set(values)) for values in zip(*errors, strict=True))
    headers = [f"RMSE, {numbers.counted(int(k), 'neighbour') if k else 'no neighbours'}" for k in neighbours]
    columns = [ReportColumn("Committees", "count"), *(ReportColumn(header, "number") for header in headers)]
    return ReportTable(columns, [(count, *(errors[count, k] for k in neighbours)) for count in committees])


def cubist_rules(names: Names, cubist: CubistResult) -> ReportTable:
    columns = [
        ReportColumn("Where"),
        ReportColumn(names.rows.capitalize(), "count"),
        ReportColumn("Mean", "number"),
        ReportColumn("Formula"),
    ]
    rows = [(conditions.rule(names, own.conditions), own.rows, own.mean, _formula(names, own)) for own in cubist.rules]
    return ReportTable(columns, rows, limit=RULES_SHOWN)


def _formula(names: Names, rule: CubistRule) -> str:
    terms = [
        f"{'+' if slope > 0 else numbers.MINUS}\u00a0{numbers.exact(abs(slope))}\u00a0× {names.label(name)}"
        for name, slope in rule.slopes.items()
    ]
    if len(terms) > TERMS_SHOWN + 1:
        terms[TERMS_SHOWN:] = [f"+ {len(terms) - TERMS_SHOWN} smaller terms"]
    return " ".join([numbers.exact(rule.intercept), *terms])


def blend_members(names: Names, blend: BlendResult) -> ReportTable:
    error = ReportColumn(f"Cross-validated {names.metric(names.result.comparison.metric)}", "number")
    columns = [
        ReportColumn("Model"),
        ReportColumn("Weight", "percent", 0),
        ReportColumn("Range over the folds", "percent_span", 0),
        error,
    ]
    rows: list[Sequence[object]] = [
        (
            "Kernel smoother" if own.model == "smoother" else names.model_title(own.model),
            own.weight,
            own.weights,
            own.error,
        )
        for own in blend.members
        if own.weight or own.model == "smoother"
    ]
    return ReportTable(columns, [*rows, ("Blend", 1.0, None, blend.error)], strong=[len(rows)])
