"""The deck: its order, its charts, and users' text in it."""

import io
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation
from python_calamine import CalamineWorkbook

from reporter.analyses.page.slots import message
from reporter.cli.commands import run
from reporter.render.writers.formats import print_report
from reporter.results.page import Bar, Chart, Figure, Line, Point, Quoted
from reporter.results.style import Logo


def texts(slide):
    return [p.text for shape in slide.shapes if shape.has_text_frame for p in shape.text_frame.paragraphs]


def charts(deck):
    return [shape.chart for slide in deck.slides for shape in slide.shapes if shape.has_chart]


def deck_of(result, *points, **style):
    page = result.page.model_copy(update={"points": points, "further": ()})
    changed = result.model_copy(update={"page": page, "style": result.style.model_copy(update=style)})
    printed = print_report(changed, ["pptx"])
    return Presentation(io.BytesIO(printed.files["report.pptx"])), printed.warnings


def point(chart=None, facts=1):
    return Point(heading=message("heading.course"), facts=[message("note.causes")] * facts, chart=chart)


def test_a_build_without_quarto_gives_the_answer_a_finding_and_the_cautions(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    plan = np.repeat(["Basic", "Premium"], 100)
    table = pd.DataFrame(
        {"plan": plan, "spend": 40 + 20 * (plan == "Premium") + np.random.default_rng(0).normal(0, 5, 200)}
    )
    table.to_csv(tmp_path / "t.csv", index=False)
    flags = [
        "--response",
        "spend",
        "--models",
        "linear",
        "--format",
        "pptx",
        "--jobs",
        "1",
        "--note",
        "summary=For May.",
    ]
    assert not run(["build", str(tmp_path / "t.csv"), *flags, "--out", str(tmp_path / "out")])
    deck = Presentation(tmp_path / "out" / "report.pptx")
    titles = [slide.shapes.title.text for slide in deck.slides]
    assert "higher for Premium than for Basic" in titles[0]
    assert (titles[1:3], titles[-1]) == (["Analyst’s note", "Plan"], "Cautions")
    assert "For May." in texts(deck.slides[1])
    (plot,) = charts(deck)[0].plots
    drawn = dict(zip(plot.categories, plot.series[0].values, strict=True))
    assert drawn == pytest.approx(table.groupby("plan").spend.mean().to_dict(), abs=0.5)
    assert all(shape.text_frame.text for slide in deck.slides for shape in slide.placeholders)


def test_levels_stay_text_in_a_chart_and_its_worksheet(awkward):
    levels = ["=1+1", "http://a.example", "<b>&amp;", "*x*"]
    bars = [
        Bar(label=Quoted(text=level), value=Figure(value=k - 1), lower=k - 2, upper=k) for k, level in enumerate(levels)
    ]
    deck, _ = deck_of(awkward, point(Chart(bars=bars)))
    assert deck.slides[0].shapes.title.text == awkward.style.title
    (chart,) = charts(deck)
    assert list(chart.plots[0].categories) == levels
    book = chart.part.chart_workbook.xlsx_part.blob
    rows = CalamineWorkbook.from_filelike(io.BytesIO(book)).get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert rows[1:] == [[level, k - 1] for k, level in enumerate(levels)]
    sheet = zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")
    assert b"<f>" not in sheet and b"hyperlink" not in sheet


def test_a_forecast_keeps_its_place_in_time_and_its_range(awkward):
    lines = [Line(x=(0, 31), y=(1, 2)), Line(x=(59,), y=(3,), lower=(2,), upper=(5,), dashed=True)]
    (chart,) = charts(deck_of(awkward, point(Chart(lines=lines, is_date=True)))[0])
    assert list(chart.plots[0].categories) == ["Jan 1970", "Feb 1970", "Mar 1970"]
    assert [own.values for own in chart.plots[0].series] == [(1, 2, None), *((None, None, y) for y in (3, 2, 5))]


def test_text_that_does_not_fit_goes_on_to_another_slide(awkward):
    deck, _ = deck_of(awkward, point(facts=20))
    own = [slide for slide in deck.slides if slide.shapes.title.text.startswith("Over time")]
    assert [slide.shapes.title.text for slide in own] == ["Over time", "Over time (continued)"]
    assert sum(text.startswith("These patterns") for slide in own for text in texts(slide)) == 20


def test_what_needed_quarto_is_set_aside_with_a_warning(awkward, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    logo = Logo(format="svg", content="PHN2Zy8+")
    _, (template, picture) = deck_of(awkward, logo=logo, templates={"quarto/slides.xml.j2": ""})
    assert "quarto/slides.xml.j2 was not used" in template and "PNG" in picture
