"""Tables for trees and their ensembles."""

from collections.abc import Sequence

from reporter.render.tables import ReportColumn, ReportTable, col, label, rows_column
from reporter.render.text import conditions, numbers
from reporter.render.text.kinds import display
from reporter.render.text.labels import labels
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
    predicts = display(names.result).predicts
    if predicts == "class":
        outcome = [col("trees.predicts"), col("trees.its_share", "percent", 0)]
    elif predicts == "event":
        outcome = [col("trees.share_in", "percent", 0, name=response.classes[1])]
    else:
        scales = filter(None, [names.with_unit(response.name), response.transform])
        outcome = [col("trees.mean_of", "number", name=name) for name in scales]
    for number, at in enumerate(conditions.leaves_in_order(nodes), 1):
        node = nodes[at]
        values: Sequence[object] = [node.original_mean, node.mean][not response.transform :]
        if node.shares:
            largest = max(node.shares)
            values = (
                [response.classes[node.shares.index(largest)], largest] if predicts == "class" else [node.shares[1]]
            )
        rule = conditions.rule(names, node.conditions)
        rule = label("trees.folded", rule=rule, count=node.leaves) if node.leaves > 1 else rule
        rows.append((number, rule, node.rows, *values))
    return ReportTable([col("trees.leaf", "count"), col("trees.rule"), rows_column(names), *outcome], rows)


def complexity(names: Names, tree: TreeResult) -> ReportTable:
    columns = [col("trees.cp", "number"), col("trees.splits", "count")]
    columns += [ReportColumn(header, "number", 4) for header in labels("trees.cp_errors").values()]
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
    z = display(names.result).label("shuffled_z")
    columns = [col("trees.variable")]
    columns += (
        [col("trees.forest_rank", "count"), ReportColumn(z, "number", 1), col("trees.node_purity", "number")]
        if shuffled
        else []
    )
    columns += [col("trees.boosting_rank", "count"), col("trees.gain", "percent")] if gains else []
    rows = [
        (names.label(name), *(v for ranked, width in parts for v in ranked.get(name, [None] * width))) for name in order
    ]
    return ReportTable(columns, rows, limit=TOP)


def boosting_trials(names: Names, boosting: BoostingResult) -> ReportTable:
    error = col("common.held_out_metric", "number", metric=names.metric(names.result.comparison.metric))
    columns = [col("trees.trees"), col("trees.colsample", "percent", 0)]
    rows = [
        (
            label(f"trees.depth{variant}", depth=own["depth"]) + label("trees.one_score") * bool(own.get("ordered")),
            own["colsample"],
            trial.rounds,
            trial.error,
        )
        for trial in boosting.trials
        for own in [trial.settings]
        for variant in ["_multiplying" if own["log_scale"] else "_paired" if own.get("paired") else ""]
    ]
    strong = [k for k, trial in enumerate(boosting.trials) if trial.chosen]
    return ReportTable([*columns, col("trees.best_rounds", "count"), error], rows, strong=strong)


def cubist_trials(names: Names, cubist: CubistResult) -> ReportTable:
    errors = {(t.settings["committees"], t.settings["neighbors"]): t.error for t in cubist.trials}
    committees, neighbours = (sorted(set(values)) for values in zip(*errors, strict=True))
    counts = [
        numbers.counted(int(k), label("trees.neighbour")) if k else label("trees.no_neighbours") for k in neighbours
    ]
    columns = [
        col("trees.committees", "count"),
        *(col("trees.neighbours_error", "number", neighbours=k) for k in counts),
    ]
    return ReportTable(columns, [(count, *(errors[count, k] for k in neighbours)) for count in committees])


def cubist_rules(names: Names, cubist: CubistResult) -> ReportTable:
    columns = [col("trees.where"), rows_column(names), col("trees.mean", "number"), col("trees.formula")]
    rows = [(conditions.rule(names, own.conditions), own.rows, own.mean, _formula(names, own)) for own in cubist.rules]
    return ReportTable(columns, rows, limit=RULES_SHOWN)


def _formula(names: Names, rule: CubistRule) -> str:
    terms = [
        f"{'+' if slope > 0 else numbers.MINUS}\u00a0{numbers.exact(abs(slope))}\u00a0× {names.label(name)}"
        for name, slope in rule.slopes.items()
    ]
    if len(terms) > TERMS_SHOWN + 1:
        terms[TERMS_SHOWN:] = [label("trees.smaller_terms", count=len(terms) - TERMS_SHOWN)]
    return " ".join([numbers.exact(rule.intercept), *terms])


def blend_members(names: Names, blend: BlendResult) -> ReportTable:
    error = col("common.cross_validated", "number", metric=names.metric(names.result.comparison.metric))
    columns = [
        col("common.model"),
        col("trees.weight", "percent", 0),
        col("trees.weight_range", "percent_span", 0),
        error,
    ]
    # The blend's own member has no section, so it is shown even without weight.
    suite = names.result.models
    rows: list[Sequence[object]] = [
        (
            names.model_title(own.model) if own.model in suite else label("trees.smoother"),
            own.weight,
            own.weights,
            own.error,
        )
        for own in blend.members
        if own.weight or own.model not in suite
    ]
    return ReportTable(columns, [*rows, (label("trees.blend"), 1.0, None, blend.error)], strong=[len(rows)])
