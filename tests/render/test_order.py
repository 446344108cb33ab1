"""The report as a whole: its order, its length, and that it does not repeat itself."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reporter.render import fonts
from reporter.render.figures.cells import bulk
from reporter.render.style import SECTIONS
from reporter.render.text.document import compose_report
from reporter.render.text.plain import as_text
from reporter.render.write import write_documents
from reporter.results.style import Style
from tests.render.patterns import masked, repeated, sentences
from tests.render.reading import needs, pdf_pages

SUITE = ("linear", "lasso", "elastic_net", "ridge", "ahrlr", "tree", "bagging", "forest", "boosting", "blend")


def table(width, rows=400):
    """Every number has a straight effect. `shadow` only follows `x0`, and the two sites differ."""
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.normal(size=(rows, width)), columns=[f"x{k}" for k in range(width)])
    y = frame.sum(axis=1) + rng.normal(size=rows)
    frame["site"] = rng.choice(["north", "south"], rows)
    if width > 1:
        frame["shadow"] = frame.x0 + rng.normal(size=rows)
    return frame.assign(y=y + 2 * (frame.site == "north") + 2 * frame.x0)


@pytest.fixture(scope="module")
def narrow(result_of):
    return result_of(table(1), "y", SUITE, repeats=1, folds=3)


@pytest.fixture(scope="module")
def wide(result_of):
    return result_of(table(8), "y", SUITE, repeats=1, folds=3)


def as_workshop(result):
    provenance = result.provenance.model_copy(update={"settings": {"models": ["workshop"]}})
    return result.model_copy(update={"provenance": provenance})


def styled(result, **style):
    return result.model_copy(update={"style": Style(**style)})


def keys(result, level):
    return [heading.key for heading in compose_report(result).headings if heading.level == level]


def test_findings_come_first_and_relatives_share_a_section(wide):
    assert keys(wide, 1) == [
        "summary",
        "findings",
        "accuracy",
        "data",
        "testing",
        "models",
        "comparison",
        "takeaways",
        "appendix",
    ]
    sections = keys(wide, 2)
    assert {"linear", "penalised", "tree", "ensembles"} <= set(sections) and "ridge" not in sections


def test_the_workshop_keeps_its_own_order_with_one_section_a_model(wide):
    chapters = keys(as_workshop(wide), 1)
    assert chapters[:7] == ["summary", "roadmap", "data", "first_look", "testing", "models", "comparison"]
    assert [key for key in keys(as_workshop(wide), 2) if key in wide.models] == ["baseline", *SUITE]


def test_a_model_that_adds_nothing_keeps_its_tour_in_one_paragraph(narrow):
    assert narrow.comparison.simplest == "linear"
    document = compose_report(narrow)
    for key in ("lasso", "elastic_net", "ridge", "ahrlr", "bagging", "forest", "boosting"):
        title = f"**{document.names.model_title(key)}.**"
        [paragraph] = [text for text in document.markdown.split("\n\n") if text.startswith(title)]
        assert re.search(r"\$.+\$.*Key idea.*What it says about this data", paragraph, re.DOTALL)
        assert not any(placed.startswith(key) for placed in (*document.figures, *document.tables))
    assert {"tree-cp", "linear-levels", "linear-summary", "linear-coefficients"} <= set(document.tables)


def test_the_simplest_of_the_best_is_told_in_full(narrow):
    preferred = narrow.model_copy(update={"comparison": narrow.comparison.model_copy(update={"simplest": "forest"})})
    assert "forest" in keys(preferred, 3) and "forest" not in keys(narrow, 3)


def test_a_gap_that_another_column_explains_is_told_as_a_surprise(wide, narrow):
    assert re.search(r"A gap that goes\..*shadow.*x0", as_text(compose_report(wide)))
    assert "surprises" not in keys(narrow, 2)


@needs("pdftotext")
def test_three_columns_take_at_most_ten_pages(narrow, tmp_path):
    write_documents(narrow, tmp_path, ["pdf"])
    assert len(pdf_pages(tmp_path / "report.pdf")) <= 10


def test_no_figure_is_tall_enough_to_leave_a_third_of_a_page_empty(wide):
    from reporter.render.writers.pictures import draw, inches

    document = compose_report(wide)
    pictures = draw(document, [key for key in document.figures if not key.startswith("summary")])
    assert max(inches(picture)[1] for picture in pictures.values()) <= 3.0


def test_masking_finds_a_sentence_that_differs_only_in_names_and_numbers():
    text = "- **age**: *y* is 3.2 higher for *a* and *b*.\n- **Rainfall**: *y* is −1,204 higher for wet days. It ends."
    first, second, third = (masked(sentence, ["wet days"]) for sentence in sentences(text))
    assert first == second != third


@pytest.mark.parametrize("order", [lambda result: result, as_workshop])
def test_no_sentence_pattern_comes_more_than_twice(wide, narrow, order):
    assert len(wide.explanatory.named) > 6
    assert repeated(order(wide)) == repeated(order(narrow)) == {}


@pytest.mark.parametrize("order", [lambda result: result, as_workshop])
def test_every_reference_resolves(wide, narrow, order):
    assert compose_report(order(wide)).unresolved == compose_report(order(narrow)).unresolved == []


def test_a_note_finds_its_place_in_a_section_or_model_that_would_be_cut(narrow):
    absent = {"changes", "classification", "structure", "selection", "predictions", "kinds", "forecast"}
    notes = {key: f"Remark on {key}." for key in (*SECTIONS, *narrow.models) if key not in absent}
    text = as_text(compose_report(styled(narrow, notes=notes)))
    assert [key for key, note in notes.items() if note not in text] == []


@pytest.mark.parametrize(
    "name", ["models/ridge", "models/baseline", "sections/roadmap", "sections/testing", "sections/model_scores"]
)
def test_an_override_is_printed_whole(narrow, name):
    source = f'{{% include "default/{name}.md.j2" %}}\n\nOur own paragraph.'
    assert "Our own paragraph." in as_text(compose_report(styled(narrow, templates={f"{name}.md.j2": source}))).split(
        "\n"
    )


def test_python_and_excel_get_what_the_pages_leave_out_under_the_same_numbers(narrow):
    pages, whole = compose_report(narrow), compose_report(narrow, whole=True)
    assert whole.markdown.startswith(pages.markdown) and "**Table" not in whole.markdown[len(pages.markdown) :]
    assert {"importance", "lasso-search"} <= whole.figures.keys() - pages.figures.keys()
    assert len(whole.tables["scores"].rows) == 3 * len(narrow.comparison.ranking)


def test_an_axis_is_cut_only_for_a_few_far_rows():
    assert bulk([0, 5, 10, 900], [100, 100, 100, 3]) == (0, 11)
    assert bulk([0, 5, 10, 900], [100, 100, 100, 30]) == (0, 900)
    assert bulk([0, 5, 10, 14], [100, 100, 100, 3]) == (0, 14)


def examples(language):
    text = (Path(__file__).parents[2] / "docs" / "templates.md").read_text(encoding="utf-8")
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", text)


def test_the_documented_templates_run(wide, tmp_path):
    takeaways, summary, lasso = examples("jinja")
    own = {"sections/takeaways.md.j2": takeaways, "sections/summary.md.j2": summary, "models/lasso.md.j2": lasso}
    result = styled(wide, templates=own)
    document = compose_report(result)
    assert "go to the water quality team" in as_text(document) and document.unresolved == []
    assert "lasso-terms" in document.tables

    from reporter.render.writers.pictures import draw

    assert draw(document, ["lasso-cv"])["lasso-cv"].startswith(b"\x89PNG")


def test_the_documented_table_and_figure_run(wide):
    from reporter.render.figures.canvas import Canvas, themed

    found = {}
    for source in examples("python"):
        exec(source, found)
    names, lasso = compose_report(wide).names, wide.models["lasso"]
    assert len(found["kept"](names, lasso).shown()) == len(lasso.kept)
    with themed("#1f5c8b", fonts.cover("a").families):
        canvas = Canvas(names, "#1f5c8b")
        found["cv_curve"](canvas, lasso.path)
        assert len(canvas.finish().axes[0].lines[0].get_xdata()) == len(lasso.path.lambdas)
