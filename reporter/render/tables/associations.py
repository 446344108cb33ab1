"""Tables of what differs between groups."""

from collections.abc import Sequence

from reporter.render.tables import Names, ReportColumn, ReportTable, col, label, worded
from reporter.render.text import groups, numbers
from reporter.results.associations import Association, Focus, Group, Modification
from reporter.results.base import Interval


def gaps(names: Names, associations: Sequence[Association], limit: int = 20) -> ReportTable:
    """The like-for-like size is a difference wherever that has a meaning, and otherwise a ratio."""
    overall = names.result.explanatory
    assert overall
    scale = groups.measure(names)[1]
    as_ratio = overall.ratio_of not in (None, "odds") or overall.measure == "upper_share"
    size = label(f"associations.ratio.{overall.ratio_of}") if as_ratio else _in_points(names, "adjusted_gap")
    columns = [
        col("common.column"),
        col("associations.compared"),
        ReportColumn(label("associations.observed") + (" (%)" if overall.is_share else "")),
        ReportColumn(size, "number" if as_ratio else "signed"),
        col("common.interval", "span"),
    ]
    if odds := overall.ratio_of and not as_ratio:
        columns.append(col("associations.ratio.odds", "number"))
    columns.append(col("associations.verdict"))
    rows = []
    for found in associations:
        first, second = found.groups
        size_of = None if found.disputed else found.ratio if as_ratio else _scaled(found.difference, scale)
        rows.append(
            (
                names.label(found.name) + (f" ({found.response_class})" if found.response_class else ""),
                label("associations.pair", **_pair(names, found)),
                _observed(columns[2].header, scale * (second.observed or 0), scale * (first.observed or 0)),
                size_of and size_of.estimate,
                size_of,
                *([found.ratio.estimate if found.ratio and size_of else None] if odds else []),
                _verdict(names, found),
            )
        )
    return ReportTable(columns, rows, limit=limit)


def _observed(header: str, named_first: float, against: float) -> str:
    shown = numbers.apart(named_first, against)
    sides = {"associations.first_group": named_first, "associations.second_group": against}
    parts = [(col(key, "number", header=header), value) for key, value in sides.items()]
    return worded(label("associations.pair", second=shown[0], first=shown[1]), None, parts=parts)


def sizes(names: Names, associations: Sequence[Association]) -> ReportTable:
    """Like for like, where there are other columns to allow for."""
    rows = []
    for found in associations:
        name, response = names.label(found.name), names.with_unit(names.result.response.name)
        if found.slope:
            step = names.amount(found.slope.step, found.name, "exact")
            rows.append((name, label("associations.sizes.slope", response=response, step=step), found.slope.adjusted))
        elif found.observed_elasticity and found.elasticity:
            rows.append((name, label("associations.sizes.elasticity"), found.elasticity))
        elif found.growth and (course := names.result.course) and course.exponential:
            rows.append((name, label("associations.sizes.growth"), _scaled(found.growth, 100) or found.growth))
    columns = [
        col("common.column"),
        col("associations.sizes.what"),
        col("associations.sizes.size", "signed"),
        col("common.interval", "span"),
    ]
    return ReportTable(columns, [(name, what, size.estimate, size) for name, what, size in rows])


def _verdict(names: Names, found: Association) -> str:
    other = found.through or (found.together[0] if found.holds == "entangled" else found.explained_by)
    key: str = "possible" if (found.holds, found.evidence) == ("unclear", "possible") else found.holds
    key = "others" if key in ("explained", "shadowed") and not other else key
    return label(f"associations.holds.{key}", name=names.label(other or ""))


def profile(names: Names, found: Association) -> ReportTable:
    text, scale = groups.measure(names, found)
    columns = [
        ReportColumn(names.label(found.name)),
        ReportColumn(names.rows[:1].upper() + names.rows[1:], "count"),
        ReportColumn(text, "number"),
        col("associations.like_for_like", "number"),
        col("common.interval", "span"),
    ]
    rows = []
    for group in found.profile:
        level = _scaled(group.adjusted, scale)
        size, observed = group.total or group.rows, scale * (group.observed or 0)
        rows.append((groups.group(names, group, found), size, observed, level and level.estimate, level))
    return ReportTable(columns, rows)


def side_by_side(names: Names, focus: Focus) -> ReportTable:
    found = groups.association(names, focus.name)
    rows = []
    for entry in focus.balance:
        if entry.level is None:
            name = label("associations.average", name=names.label(entry.name))
            texts = [names.amount(value, entry.name) for value in entry.values]
            dated = entry.name in names.columns and names.columns[entry.name].kind == "date"
            rows.append((name, *(texts if dated else map(worded, texts, entry.values))))
        else:
            name = label("associations.at_level", name=names.label(entry.name), level=entry.level)
            rows.append((name, *(worded(numbers.percent(share), share, "percent") for share in entry.values)))
    sides = [ReportColumn(groups.counted(names, group, found), "number") for group in found.groups]
    return ReportTable([col("common.column"), *sides], rows)


def cells(names: Names, modification: Modification) -> ReportTable:
    across, within = (groups.association(names, name) for name in (modification.name, modification.modifier))
    scale = groups.measure(names, across)[1]

    def text(cell: Group | None, header: str) -> str | None:
        if cell is None:
            return None
        value, size = scale * (cell.observed or 0), cell.total or cell.rows
        shown = label("associations.cell", value=numbers.number(value), rows=numbers.count(size))
        return worded(shown, value, parts=[(col("associations.cell_size", "count", header=header), size)])

    headers = [
        label("associations.at_level", name=names.label(across.name), level=groups.group(names, group, across))
        for group in modification.groups
    ]
    rows = [
        (groups.group(names, group, within), *map(text, line, headers))
        for group, line in zip(modification.within, modification.cells, strict=True)
    ]
    return ReportTable([ReportColumn(names.label(within.name)), *(ReportColumn(h, "number") for h in headers)], rows)


def interaction(names: Names, modification: Modification) -> ReportTable:
    overall, response = names.result.explanatory, names.result.response
    assert overall

    def compared(name: str, first: Group, second: Group) -> str:
        a, b = (groups.group(names, own, groups.association(names, name), short=True) for own in (first, second))
        pair = label("associations.pair", first=a, second=b)
        return label("associations.at_level", name=names.label(name), level=pair)

    gap = compared(modification.name, modification.groups[0], modification.groups[-1])
    between = compared(modification.modifier, *(modification.within[at] for at in modification.extremes))
    rows = []
    if size := _scaled(modification.difference, groups.measure(names)[1]):
        what = _in_points(names, "interaction.transformed" if response.transform else "interaction.difference")
        rows.append((gap, between, what, size.estimate, size))
    if size := modification.ratio:
        rows.append((gap, between, label(f"associations.interaction.{overall.ratio_of}"), size.estimate, size))
    columns = [col(f"associations.{key}") for key in ("interaction.gap", "interaction.between", "sizes.what")]
    return ReportTable([*columns, col("associations.sizes.size", "number"), col("common.interval", "span")], rows)


def _pair(names: Names, found: Association) -> dict[str, str]:
    first, second = (groups.counted(names, group, found, short=True) for group in found.groups)
    return {"first": first, "second": second}


def _in_points(names: Names, key: str) -> str:
    header, overall = label(f"associations.{key}"), names.result.explanatory
    return label("associations.points", header=header) if overall and overall.is_share else header


def _scaled(found: Interval | None, scale: float) -> Interval | None:
    return found and Interval(**{end: None if value is None else scale * value for end, value in found})
