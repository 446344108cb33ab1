"""The search for leaks and suspects, and the decision on each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reporter.parallel import tasks
from reporter.results.base import Note
from reporter.results.findings import Finding
from reporter.settings import Settings
from reporter.stats.descriptive import mid_ranks
from reporter.study.leaks import single
from reporter.study.leaks.evidence import LeakEvidence
from reporter.study.leaks.formulas import find_cut_score, find_formula, find_parts
from reporter.study.leaks.gaps import gaps_for_classes, gaps_for_number
from reporter.study.leaks.products import find_near_product
from reporter.study.leaks.rounding import fit_line
from reporter.study.roles import kinship
from reporter.study.sample import ALL, Rows, Sample
from reporter.tables.table import Column, Table

SEARCH_ROWS = 1500
CONFIRM_ROWS = 50_000
MOST_FORMULAS = 5
# The parts of a leaking column leak too if its rank correlation with the response is this high.
_FOLLOWS = 0.8
_COPY, _TWIN = 0.9, 0.999
_MOST_COMBINED, _LEFT = 5, 1e-5

_Flagged = tuple[tuple[str, ...], LeakEvidence]


@dataclass(frozen=True)
class Leaks:
    """`excluded` says why each leaking column is left out. `findings` has the codes leak and suspect."""

    excluded: dict[str, Note]
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class _Rules:
    """How a numeric column, a factor and an identifier are held against one shape of response."""

    number: Callable[[np.ndarray, np.ndarray, bool], LeakEvidence | None]
    levels: Callable[[np.ndarray, np.ndarray, bool], LeakEvidence | None]
    sorts: Callable[[np.ndarray, np.ndarray], bool]


_NUMBER = _Rules(single.number_for_number, single.levels_for_number, single.sorts_number)
_CLASSES = _Rules(single.number_for_classes, single.levels_for_classes, single.sorts_classes)


@dataclass(frozen=True, eq=False)
class _Target:
    """The response as numbers in its own units, or as positions in `classes`, and the rows to look at, in order."""

    name: str
    y: np.ndarray
    classes: tuple[str, ...]
    rows: np.ndarray
    rules: _Rules


def find_leaks(
    table: Table, response: str, predictors: Sequence[str], sample: Sample, settings: Settings, times: Sequence[str]
) -> Leaks:
    """Leaks are left out unless --keep names them; suspects stay in. `table` and `sample` hold the same rows.

    Whatever only grows follows the `times` closely, which are known beforehand all the same.
    """
    rules = sample.kind.pick({"regression": _NUMBER, "binary": _CLASSES, "multiclass": _CLASSES})
    y = table.column(response).numbers() if rules is _NUMBER else sample.y
    target = _Target(response, y, sample.classes, _rows_to_search(y, len(sample.classes), settings.seed), rules)
    by_name = {column.name: column for column in table.columns}
    columns = [by_name[name] for name in predictors]

    alone = [column for column in columns if column.name not in times]
    found = list(_in_context(list(_single_columns(alone, target)), columns, target))
    found += _missingness(columns, target, [by_name[name] for name in times if name in by_name])
    leaking = {name for members, verdict in found if verdict.certain for name in members}
    countable = [c for c in columns if c.name not in leaking and (c.kind != "categorical" or len(c.levels) == 2)]
    found += _formulas(countable, by_name[response], target, list(by_name))
    found += _chosen([c for c in countable if c.kind == "numeric"], target)
    leaking = {name for members, verdict in found if verdict.certain for name in members}
    found += _near_products([c for c in countable if c.kind == "numeric" and c.name not in leaking], target)
    found += _ingredients(found, [c for c in countable if c.kind == "numeric"], by_name, target)
    found += _identifiers(_unused_identifiers(table, response, [*predictors, *times], settings), target)
    found += [((name,), LeakEvidence("sibling", False)) for name in kinship.siblings(response, predictors)]
    found = [(tuple(name for name in names if name not in times) or names, verdict) for names, verdict in found]
    # Only a certain leak is worth a word about a column whose role is settled.
    found = [(names, verdict) for names, verdict in found if verdict.certain or not settings.roles.keys() >= set(names)]
    keep = {table.column(name, "--keep").name for name in settings.keep}
    return _decide(found, keep, asked=bool(settings.predictors))


def _rows_to_search(y: np.ndarray, classes: int, seed: int) -> np.ndarray:
    """Rows in random order, with the first few of each class ahead, so that even a rare class is searched."""
    rng = np.random.default_rng(tasks.seed_for(seed, "leaks"))
    rows = rng.permutation(len(y))
    shuffled, early = y[rows], np.zeros(len(y), bool)
    for k in range(classes):
        early[np.flatnonzero(shuffled == k)[:50]] = True
    return np.concatenate([rows[early], rows[~early]])[:CONFIRM_ROWS]


def _pairs(column: Column, target: _Target) -> tuple[np.ndarray, np.ndarray]:
    x = column.take(target.rows).numbers()
    present = ~np.isnan(x)
    return x[present], target.y[target.rows[present]]


def _single_columns(columns: Sequence[Column], target: _Target) -> Iterator[_Flagged]:
    for column in columns:
        x, y = _pairs(column, target)
        verdict = _judge(column, x[:SEARCH_ROWS], y[:SEARCH_ROWS], target)
        if verdict and len(y) > SEARCH_ROWS:
            verdict = _judge(column, x, y, target)
        if verdict:
            yield (column.name,), verdict


def _in_context(found: list[_Flagged], columns: Sequence[Column], target: _Target) -> Iterator[_Flagged]:
    """Settles the doubtful columns that the rest of the table can speak to.

    A close match is a noisy copy if other columns predict the response too; if they are all noise, it is more likely
    the one real predictor. Columns that each mark one class are its dummy coding if they cover the classes.
    """
    flagged = {name for (name,), _ in found}
    marked = {name: verdict.marks for (name,), verdict in found}
    covered = len({k for classes in marked.values() for k in classes}) >= len(target.classes) - 1
    for (name,), verdict in found:
        stepped = any(column.name == name and _is_grid(column) for column in columns) and not kinship.named_like(
            name, target.name
        )
        if verdict.kind in ("recoded", "ranked") and (len(columns) == 1 or (stepped and verdict.kind == "recoded")):
            # A table of x and y alone, or with x in even steps, is a curve that was measured, however smooth.
            verdict = LeakEvidence("close", False)
        elif verdict.kind == "near_copy" and not verdict.certain:
            others = (column for column in columns if column.name not in flagged and column.kind == "numeric")
            copied = not kinship.is_earlier(name, target.name) and any(_predicts(other, target) for other in others)
            verdict = LeakEvidence("near_copy") if copied else LeakEvidence("close", False)
        elif verdict.kind == "grouped":
            labelled = any(
                len(target.classes[k]) > 2 and kinship.named_like(name, target.classes[k]) for k in marked[name]
            )
            verdict = LeakEvidence("grouped", verdict.certain or labelled or (covered and bool(marked[name])))
        yield (name,), verdict


def _is_grid(column: Column) -> bool:
    """Even steps from row to row. A ranking has even steps too, but in no order."""
    steps = np.diff(column.values[~column.missing])
    steps = steps[steps != 0]
    return column.kind == "numeric" and len(steps) > single.FEWEST_ROWS and np.allclose(steps, steps[0], rtol=0.02)


def _predicts(column: Column, target: _Target) -> bool:
    x, y = _pairs(column, target)
    return len(y) >= single.FEWEST_ROWS and single.correlation(x, y) ** 2 >= max(0.02, 20 / len(y))


def _judge(column: Column, x: np.ndarray, y: np.ndarray, target: _Target) -> LeakEvidence | None:
    if len(y) < single.FEWEST_ROWS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    named = kinship.named_like(column.name, target.name)
    if column.kind == "date":
        # Whatever only grows is in date order, and the date is known beforehand all the same.
        return None
    return (target.rules.number if column.kind == "numeric" else target.rules.levels)(x, y, named)


def _missingness(columns: Sequence[Column], target: _Target, times: Sequence[Column]) -> Iterator[_Flagged]:
    rows: Rows
    if target.rules is _NUMBER:
        rows, rule = target.rows, partial(gaps_for_number, y_ranks=mid_ranks(target.y[target.rows]))
    else:
        rows, rule = ALL, partial(gaps_for_classes, y=target.y.astype(np.intp), classes=target.classes)
    for column in columns:
        missing = column.missing[rows]
        if missing.any() and not missing.all() and (verdict := rule(missing)):
            if target.rules is _NUMBER and any(_is_period(column.missing, time) for time in times):
                continue
            yield (column.name,), verdict


def _is_period(missing: np.ndarray, time: Column) -> bool:
    """A series that began late or ended early is empty at one end of whatever only grows."""
    known = ~time.missing
    verdict = gaps_for_number(missing[known], mid_ranks(time.numbers()[known]))
    return bool(verdict and verdict.certain)


def _formulas(columns: list[Column], response: Column, target: _Target, order: list[str]) -> Iterator[_Flagged]:
    """What breaks each formula is set aside before the next search, since a table can hold several.

    Dates count in days, and ordered and yes-or-no columns by position. `order` names all of the table's columns.
    """
    rows = target.rows[:SEARCH_ROWS]
    y, spared = response.take(rows).numbers(), set[str]()
    for _ in range(MOST_FORMULAS):
        if not columns or np.ptp(y) == 0:
            return
        x, names = np.column_stack([column.take(rows).numbers() for column in columns]), [c.name for c in columns]
        formula = find_formula(x, y) if len(target.classes) != 2 and response.kind != "categorical" else None
        if formula is None and target.classes:
            formula = find_cut_score(x, target.y[rows], kinship.series(names))
        if formula is None:
            return
        positions, verdict = formula
        if len(positions) == 1 and columns[positions[0]].kind != "numeric":
            return
        terms = [names[j] for j in positions]
        members, verdict = _fewest(terms, verdict, x[:, positions], y, response.name, order)
        # Terms that were spared, and then make up another formula, go after all.
        members = [name for name in members if name in spared] or members
        spared |= set(terms) - set(members)
        repeats = [c.name for c in columns if c.name not in terms and _is_repeat(c, members, rows, y)]
        used = x[:, [names.index(name) for name in members]]
        others = [j for j, name in enumerate(names) if name not in (*terms, *repeats)]
        others = [j for j in others if not kinship.is_lag(names[j], response.name, order)]
        members += [names[j] for j in others if _is_twin(x[:, j], used)]
        yield tuple(members), verdict
        if repeats:
            yield tuple(repeats), LeakEvidence("repeat", values={"with": list(members)})
        columns = [column for column in columns if column.name not in members + repeats]
        for name in (name for name in terms if name in members and 1 < len(terms) <= _MOST_COMBINED):
            if stand_ins := _stand_ins(name, x[:, names.index(name)], columns, rows, order):
                yield stand_ins, LeakEvidence("parts")
                columns = [column for column in columns if column.name not in stand_ins]


def _stand_ins(
    name: str, term: np.ndarray, columns: list[Column], rows: np.ndarray, order: list[str]
) -> tuple[str, ...]:
    """What would bring a term back: the family's income, say, beside its income apart from the earnings that went."""
    known = rows[~np.isnan(term)]
    if len(columns) < 2:
        return ()
    x, term = np.column_stack([column.take(known).numbers() for column in columns]), term[~np.isnan(term)]
    if (formula := find_formula(x, term)) is None or len(formula[0]) > 2:
        return ()
    positions, verdict = formula
    return tuple(_fewest([columns[j].name for j in positions], verdict, x[:, positions], term, name, order)[0])


def _fewest(
    terms: list[str], verdict: LeakEvidence, x: np.ndarray, y: np.ndarray, response: str, order: list[str]
) -> tuple[list[str], LeakEvidence]:
    """The terms of a formula that must go: all, unless something shows which was worked out from the response."""
    # In after = before + change, the earlier reading was there first.
    earlier = [name for name in terms if kinship.is_lag(name, response, order)]
    later = [name for name in terms if name not in earlier] or terms
    gone, values = later, {}
    if verdict.kind not in ("sum", "mean", "cut_sum", "maximum", "minimum"):
        # In price = price_per_carat × carat, the name shows which column was worked out from the response.
        named = [name for name in later if kinship.named_like(name, response)]
        above = [
            terms[j] for j in _raising(np.log(np.abs(np.where(x == 0, np.nan, x))) if verdict.kind == "ratio" else x, y)
        ]
        if len(named) == 1:
            gone = named
        elif (
            verdict.kind == "formula"
            and (copy := _adjusted_copy(terms, x, y))
            and order.index(copy) >= order.index(response)
        ):
            gone = [copy]
        elif len(above) == 1 and above[0] in later and verdict.kind == "ratio":
            # A rate loses its numerator, and keeps the size that it was taken over.
            gone = above
        elif len(above) == 1 and above[0] in later and order.index(above[0]) > order.index(response):
            # A total stands after its parts, of which the response is one.
            gone, values = above, {"total": True}
    if gone == terms or len(gone) > 1:
        return list(gone), verdict
    return list(gone), LeakEvidence("derived", values={"with": [name for name in terms if name not in gone], **values})


def _adjusted_copy(terms: list[str], x: np.ndarray, y: np.ndarray) -> str | None:
    """The one term among several that is nearly the response by itself, as a version adjusted for the others is."""
    known = ~np.isnan(x).any(axis=1)
    close = [name for name, own in zip(terms, x[known].T, strict=True) if single.correlation(own, y[known]) > _COPY]
    return close[0] if len(close) == 1 and len(terms) > 2 else None


def _raising(x: np.ndarray, y: np.ndarray) -> list[int]:
    """The terms with a positive weight."""
    known = ~np.isnan(x).any(axis=1)
    return np.flatnonzero(fit_line(x[known], y[known]).weights > 0).tolist()


def _chosen(columns: list[Column], target: _Target) -> Iterator[_Flagged]:
    """A column that repeats another one in each class, as the price paid repeats that of whichever was chosen."""
    rows = target.rows[:SEARCH_ROWS]
    classes = [rows[target.y[rows] == k] for k in range(len(target.classes))]
    classes = [own for own in classes if len(own) >= single.FEWEST_ROWS]
    copies: dict[str, list[list[str]]] = {column.name: [] for column in columns if len(classes) > 1}
    for own in classes if copies else ():
        alike: dict[bytes, list[str]] = {}
        for column in (c for c in columns if len(np.unique(c.values[own])) > 2):
            alike.setdefault(column.values[own].tobytes(), []).append(column.name)
        for names in alike.values():
            for name in names:
                copies[name] += [[other for other in names if other != name]] * (len(names) > 1)
    for name, sources in copies.items():
        if len(sources) == len(classes) and not set.intersection(*map(set, sources)):
            yield (name,), LeakEvidence("derived", values={"with": list(dict.fromkeys(own[0] for own in sources))})


def _ingredients(
    found: list[_Flagged], columns: list[Column], by_name: dict[str, Column], target: _Target
) -> list[_Flagged]:
    """The parts of the response or of a total that gives it away, and then whatever was worked out from those parts.

    Of two columns that multiply to a part, the later in the table is taken for the one that was worked out.
    """
    rows, leaking = target.rows[:SEARCH_ROWS], {name for names, verdict in found if verdict.certain for name in names}
    left = [column for column in columns if column.name not in leaking]
    if target.rules is not _NUMBER or not left:
        return []

    def values() -> np.ndarray:
        return np.array([column.values[rows] for column in left]).reshape(-1, len(rows)).T

    y, ingredients = target.y[rows], []
    totals = [by_name[name].values[rows] for name in sorted(leaking) if by_name[name].kind == "numeric"]
    close = [t for t in totals if not np.isnan(t).any() and single.correlation(mid_ranks(t), mid_ranks(y)) > _FOLLOWS]
    for total in (y, *close[:MOST_FORMULAS]):
        parts = [left[j] for j in find_parts(values(), total)]
        left = [column for column in left if column not in parts]
        for part in list(parts):
            formula = find_formula(values(), part.values[rows]) if left else None
            if formula and len(formula[0]) <= 2:
                parts.append(left.pop(formula[0][-1]))
        ingredients += [(tuple(part.name for part in parts), LeakEvidence("parts"))] if parts else []
    return ingredients


def _near_products(columns: list[Column], target: _Target) -> Iterator[_Flagged]:
    rows = target.rows[:SEARCH_ROWS]
    for _ in range(MOST_FORMULAS if target.rules is _NUMBER else 0):
        offered = [column.name for column in columns]
        x = np.array([column.values[rows] for column in columns]).reshape(-1, len(rows)).T
        if (product := find_near_product(x, target.y[rows], offered, target.name)) is None:
            return
        yield tuple(offered[j] for j in product[0]), product[1]
        columns = [column for j, column in enumerate(columns) if j not in product[0]]


def _is_repeat(column: Column, members: Sequence[str], rows: np.ndarray, y: np.ndarray) -> bool:
    """Another reading in a numbered series of which the response is made, such as a first one that is discarded."""
    if any(kinship.stem(column.name) != kinship.stem(member) for member in members):
        return False
    x = column.take(rows).numbers()
    present = ~np.isnan(x)
    return present.sum() >= single.FEWEST_ROWS and single.correlation(x[present], y[present]) >= 0.9


def _is_twin(x: np.ndarray, members: np.ndarray) -> bool:
    """A formula's column once more, as a logarithm is its number; or a sum or difference of its columns."""
    rows = ~np.isnan(x + members.sum(axis=1))
    enough = rows.sum() >= 2 * members.shape[1] + single.FEWEST_ROWS and members.shape[1] <= _MOST_COMBINED
    if enough and np.ptp(x[rows]) and fit_line(members[rows], x[rows]).residuals.var() < _LEFT * x[rows].var():
        return True
    pairs = ((x[known], own[known]) for own in members.T if (known := ~np.isnan(x + own)).sum() >= single.FEWEST_ROWS)
    return any(abs(single.correlation(*map(mid_ranks, pair))) > _TWIN for pair in pairs)


def _unused_identifiers(table: Table, response: str, predictors: Sequence[str], settings: Settings) -> list[Column]:
    """Columns set aside for us, or kept against advice, that number the rows. What the user dropped needs no word."""
    dropped = {table.column(name, "--drop").name for name in settings.drop}
    kept = {table.column(name, "--keep").name for name in settings.keep}
    ignored = {response, settings.time, settings.group, *dropped, *predictors} - kept
    columns = [column for column in table.columns if column.name in kept or not settings.predictors]
    return [column for column in columns if column.name not in ignored and _numbers_rows(column)]


def _numbers_rows(column: Column) -> bool:
    head = column.values[:SEARCH_ROWS]
    whole = column.kind != "date" and bool(np.all(head == np.round(head)))
    return whole and len(np.unique(head)) == len(head)


def _identifiers(columns: Sequence[Column], target: _Target) -> Iterator[_Flagged]:
    for column in columns:
        x, y = _pairs(column, target)
        if column.kind != "numeric":
            # Levels may be in order of appearance, which would only show that the file is sorted.
            labels = np.array([(len(level), level) for level in column.levels], dtype="i4,O")[x.astype(np.intp)]
            x = np.argsort(np.argsort(labels[:SEARCH_ROWS])).astype(float)
        if len(y) >= single.FEWEST_FOR_CURVE and target.rules.sorts(x[:SEARCH_ROWS], y[:SEARCH_ROWS]):
            yield (column.name,), LeakEvidence("order")


def _decide(found: Sequence[_Flagged], keep: set[str], asked: bool) -> Leaks:
    """One finding for each leak, and one for each kind of suspect. A column is named once, for its gravest fault."""
    excluded: dict[str, Note] = {}
    findings, seen = [], set[str]()
    suspects: dict[str, list[str]] = {}
    for members, verdict in sorted(found, key=lambda entry: not entry[1].certain):
        if seen.issuperset(members):
            continue
        seen.update(members)
        if not verdict.certain:
            suspects.setdefault(verdict.kind, []).extend(members)
            continue
        values = {"kind": verdict.kind, **verdict.values, "kept": [name for name in members if name in keep]}
        values |= {"asked": True} if asked else {}
        findings.append(Finding(code="leak", severity="critical", columns=members, values=values))
        excluded |= {name: Note(code="leak", columns=members, values=values) for name in members if name not in keep}
    for kind, suspected in suspects.items():
        findings.append(Finding(code="suspect", severity="warning", columns=tuple(suspected), values={"kind": kind}))
    return Leaks(excluded, _gathered(findings))


def _gathered(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Three or more columns that each leak alone and were left out become one finding, so that page 1 can name them."""
    alone = [f for f in findings if f.code == "leak" and len(f.columns) == 1 and not f.values["kept"]]
    # That the file is sorted gives nothing away, and page 1 does not name it.
    alone = [finding for finding in alone if finding.values["kind"] != "order"]
    if len(alone) < 3:
        return tuple(findings)
    values = {"kind": "several", "kept": [], "each": [finding.values for finding in alone]}
    together = Finding(code="leak", severity="critical", columns=[f.columns[0] for f in alone], values=values)
    return together, *(finding for finding in findings if finding not in alone)
