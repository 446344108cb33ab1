"""Tables and figures take their words from the catalogue, and the catalogue has what they ask for."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

import pytest

import reporter.render
from reporter.render.text.kinds import display
from reporter.render.text.labels import label, labels
from tests.render import factory

RENDER = Path(reporter.render.__file__).parent
# What lays tables and figures out, and shows no words.
MACHINERY = {"canvas", "margins", "theme", "drawing", "fitting", "png", "quick_axis"}
MODULES = [p for part in ("tables", "figures") for p in sorted((RENDER / part).glob("*.py")) if p.stem not in MACHINERY]
SHOWN_BY = {"ReportColumn", "set_xlabel", "set_ylabel", "set_title", "set_label_text", "text", "annotate"}
SHOWN_AS = {"label", "title", "xlabel", "ylabel", "header"}
# Keys, formats and most of matplotlib's options have neither capitalised words nor spaces.
OPTIONS = {"offset points"}
PROSE = re.compile(r"[A-Z][A-Za-z]|[A-Za-z]{2}[ ,:] | [A-Za-z]{2}|[A-Za-z]{2} ")


def called(node: ast.Call) -> str:
    return getattr(node.func, "id", None) or getattr(node.func, "attr", "")


def literals(node: ast.AST) -> Iterator[str]:
    """The text that an expression may itself evaluate to."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif isinstance(node, ast.IfExp):
        yield from (*literals(node.body), *literals(node.orelse))
    elif isinstance(node, ast.JoinedStr | ast.BinOp | ast.BoolOp):
        for child in ast.iter_child_nodes(node):
            yield from literals(child)


def own_words(node: ast.AST) -> Iterator[str]:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_exports = isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == "__all__"
    if is_docstring or is_exports or isinstance(node, ast.Raise | ast.Assert):
        return
    if isinstance(node, ast.Constant):
        yield from (text for text in literals(node) if PROSE.search(text) and text not in OPTIONS)
    if isinstance(node, ast.Call):
        shown = [word.value for word in node.keywords if word.arg in SHOWN_AS]
        if called(node) in SHOWN_BY:
            shown += node.args[:1] if called(node) == "ReportColumn" else node.args
        yield from (text for value in shown for text in literals(value) if re.search(r"[^\W\d]", text))
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns"):
                yield from own_words(child)


@pytest.mark.parametrize("path", MODULES, ids=lambda path: f"{path.parent.name}.{path.stem}")
def test_no_table_or_figure_holds_words_of_its_own(path):
    assert list(own_words(ast.parse(path.read_text(encoding="utf-8")))) == []


@pytest.mark.parametrize(
    "source", ['ReportColumn("p", "p")', 'ax.set(xlabel="cp")', 'x = f"{n} alone"', 'T = {"up": "Rising"}']
)
def test_own_words_are_noticed(source):
    assert list(own_words(ast.parse(source)))


def test_every_key_spelled_out_in_the_source_is_in_the_catalogue():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in RENDER.rglob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    asked = [node for node in calls if getattr(node.func, "id", "") in ("label", "labels", "col") and node.args]
    assert asked
    for node in asked:
        if not any(isinstance(part, ast.JoinedStr | ast.BinOp) for part in ast.walk(node.args[0])):
            for key in literals(node.args[0]):
                topic, _, name = key.rpartition(".")
                assert labels(key) if node.func.id == "labels" else name in labels(topic), key


@pytest.mark.parametrize("key", ["common.nothing", "nothing.model", "common.model.more", "data.kind"])
def test_a_missing_key_is_an_error(key):
    with pytest.raises(LookupError, match=key):
        label(key)


def test_values_fill_blanks_as_they_are():
    assert label("text.between", low="{a}", high="{0}") == "{a} to {0}"


def test_an_unknown_kind_of_response_is_an_error():
    result = factory.result()
    unknown = result.model_copy(update={"response": result.response.model_copy(update={"kind": "shape"})})
    with pytest.raises(KeyError, match="shape"):
        display(unknown)
