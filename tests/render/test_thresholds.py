"""A template maps verdicts to words. A cut-off in one is a second opinion, which result.json does not hold."""

from collections.abc import Iterator

import jinja2
import pytest
from jinja2 import nodes

from reporter.render.text.packaged import TEMPLATES

SELECTING = {"select", "reject", "selectattr", "rejectattr"}


def thresholds(source: str) -> list[int]:
    """The lines that compare with a decimal: written there, reached through a variable, or spelled as a fraction."""
    tree = jinja2.Environment(extensions=["jinja2.ext.do"]).parse(source)
    tainted: set[str] = set()
    while more := {name for name, value in bindings(tree) if is_decimal(value, tainted)} - tainted:
        tainted |= more
    return sorted({node.lineno for node, parts in comparisons(tree) if any(is_decimal(p, tainted) for p in parts)})


def comparisons(tree: nodes.Template) -> Iterator[tuple[nodes.Node, list[nodes.Expr]]]:
    for node in tree.find_all((nodes.Compare, nodes.Test, nodes.Filter)):
        if isinstance(node, nodes.Compare):
            yield node, [node.expr, *(operand.expr for operand in node.ops)]
        elif (isinstance(node, nodes.Test) and node.args) or (node.name in SELECTING and node.args):
            yield node, [node.node, *node.args]


def bindings(tree: nodes.Template) -> Iterator[tuple[str, nodes.Expr]]:
    """Each name with what it is given by `set`, `for`, `with`, a macro's default or a call of a macro."""
    pairs = [(node.target, node.node) for node in tree.find_all(nodes.Assign)]
    pairs += [(node.target, node.iter) for node in tree.find_all(nodes.For)]
    pairs += [pair for node in tree.find_all(nodes.With) for pair in zip(node.targets, node.values, strict=True)]
    for macro in tree.find_all(nodes.Macro):
        pairs += zip(reversed(macro.args), reversed(macro.defaults), strict=False)
        for call in tree.find_all(nodes.Call):
            if isinstance(call.node, nodes.Name) and call.node.name == macro.name:
                pairs += zip(macro.args, call.args, strict=False)
                yield from ((keyword.key, keyword.value) for keyword in call.kwargs)
    for target, value in pairs:
        yield from (
            (name.name, value) for name in (target, *target.find_all(nodes.Name)) if isinstance(name, nodes.Name)
        )


def is_decimal(node: nodes.Node, tainted: set[str]) -> bool:
    if isinstance(node, nodes.Const):
        return isinstance(node.value, float) and node.value not in (0, 1)
    if isinstance(node, nodes.Name):
        return node.name in tainted
    if isinstance(node, nodes.Div) and isinstance(node.right, nodes.Const):
        return True
    # The outcome of a comparison is no number, and the comparison itself is reported on its own line.
    return not isinstance(node, nodes.Compare) and any(is_decimal(part, tainted) for part in node.iter_child_nodes())


@pytest.mark.parametrize(
    "source",
    [
        "{% if p < 0.05 %}clear{% endif %}",
        "{{ 'close' if a > 0.7 * b }}",
        "{{ 'close' if (a - 1.5 * b)|abs > 0 }}",
        "{{ 'most' if a > b / 2 }}",
        "{{ 'tiny' if a < 1e-4 }}",
        "{% for cut, word in ((0.5, 'well'), (0.2, 'partly')) if skill >= cut %}{{ word }}{% endfor %}",
        "{% set cuts = {'good': 0.8} %}{% set cut = cuts.good %}{{ 'good' if auc > cut }}",
        "{{ (0.1, 0.5)|select('le', skill)|list|length }}",
        "{{ terms|selectattr('p', 'lt', 0.05)|list }}",
        "{{ 'clear' if p is lt(0.05) }}",
        "{% macro grade(x, cut=0.3) %}{{ x > cut }}{% endmacro %}",
        "{% macro over(x, cut) %}{{ x > cut }}{% endmacro %}{{ over(a, 0.3) }}",
    ],
)
def test_a_threshold_is_found_however_it_is_written(source):
    assert thresholds("Words.\n" + source) == [2]


def test_counts_signs_and_sizes_of_figures_are_no_thresholds():
    source = "{{ 's' if n > 1 }}{{ 'up' if slope > 0 }}{{ figure(height=2.5) if a < b }}{{ (0.5 * x)|number }} 0.05"
    assert thresholds(source) == []


def test_no_template_compares_with_a_decimal():
    found = [
        f"{path.relative_to(TEMPLATES)}:{line}"
        for path in sorted(TEMPLATES.rglob("*.j2"))
        for line in thresholds(path.read_text(encoding="utf-8"))
    ]
    assert found == []
