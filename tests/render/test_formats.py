"""One result in every format."""

import base64
import io
import re
import shutil
import subprocess
import zipfile
from collections import Counter

import pandas as pd
import pytest
from PIL import Image
from python_calamine import CalamineWorkbook

from reporter.errors import InputError
from reporter.render.text.document import Document, compose_report
from reporter.render.text.names import Names
from reporter.render.write import check_formats, write_documents
from reporter.render.writers import quarto, spreadsheet
from reporter.results.result import Result
from reporter.results.style import Logo, Style
from tests.render.reading import W, html_blocks, needs, pdf_pages, tidy, word_blocks, word_xml


def numbers_in(texts):
    return Counter(re.findall(r"−?\d+(?:[,.]\d+)*", " ".join(texts)))


def headings_in(blocks, styles):
    return [text for style, text in blocks if re.fullmatch(styles, style)]


def test_the_saved_result_alone_gives_the_same_documents(awkward, awkward_files, tmp_path):
    write_documents(Result.model_validate_json(awkward.model_dump_json()), tmp_path, ["html", "qmd"])
    for name in ("report.html", "report.qmd"):
        assert (tmp_path / name).read_bytes() == (awkward_files / name).read_bytes()


def test_every_reference_finds_its_target(awkward):
    assert compose_report(awkward).unresolved == []


def test_names_print_as_typed_in_html(awkward, awkward_files):
    cells = {text for _, text in html_blocks(awkward_files / "report.html")}
    assert {tidy(column.name) for column in awkward.data.columns} <= cells
    assert {awkward.style.title, awkward.style.notes["data"]} <= cells


@needs("pdftotext")
def test_the_pdf_has_the_headings_and_numbers_of_the_html(awkward_files, active_names):
    blocks = html_blocks(awkward_files / "report.html")
    printed = tidy(" ".join(pdf_pages(awkward_files / "report.pdf", "-raw")))
    shown = [heading for heading in headings_in(blocks, "h[1-5]") if heading != "Summary"]
    assert re.search(".*?".join(map(re.escape, shown)), printed)
    assert not numbers_in(text for _, text in blocks) - numbers_in([printed])
    assert all(name.replace(" ", "") in printed.replace(" ", "") for name in active_names)


@needs("quarto")
def test_the_word_file_has_the_same_text_as_the_html(awkward_files):
    page, word = html_blocks(awkward_files / "report.html"), word_blocks(awkward_files / "report.docx")
    assert headings_in(word, r"Title|Heading\d") == headings_in(page, "h[1-5]")
    # Wide tables are cut into pieces that repeat their first column, so counts can differ.
    assert numbers_in(text for _, text in word).keys() == numbers_in(text for _, text in page).keys()
    assert {text for _, text in word if text} == {text for _, text in page if text}


@needs("quarto")
def test_word_gets_native_tables_and_equations_and_every_figure(awkward, awkward_files):
    document, xml = compose_report(awkward), word_xml(awkward_files / "report.docx")
    assert len(xml.findall(f".//{W}tbl")) >= len(document.tables)
    assert len(xml.findall(f".//{W}drawing")) == len(document.figures)
    assert len(xml.findall(".//{*}oMathPara")) == document.markdown.count("$$\n") > 0
    summed = ["".join(term.itertext()).strip() for term in xml.findall(".//{*}nary/{*}e")]
    assert summed and not {"(", "|"} & set(summed)


@needs("quarto")
@needs("pdftotext")
def test_quarto_renders_the_project_wherever_it_is_moved(awkward_files, active_names, tmp_path):
    shutil.copy(awkward_files / "report.qmd", tmp_path)
    shutil.copytree(awkward_files / "report_assets", tmp_path / "report_assets")
    done = subprocess.run(["quarto", "render", "report.qmd", "--to", "html,typst"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert set(active_names) <= {text for _, text in html_blocks(tmp_path / "report.html")}
    printed = "".join("".join(pdf_pages(tmp_path / "report.pdf", "-raw")).split())
    assert all(name.replace(" ", "") in printed for name in active_names[:2])


def test_word_without_quarto_is_refused_with_the_install_line(monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    check_formats(["html", "qmd", "pptx"])
    with pytest.raises(InputError, match="pip install quarto-cli"):
        check_formats(["docx"])


def test_the_workbook_has_every_table_with_unrounded_numbers_and_no_formula(awkward, awkward_files):
    book = CalamineWorkbook.from_path(awkward_files / "report.xlsx")
    assert book.sheet_names == ["contents", *compose_report(awkward, whole=True).tables]
    sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
    cells = {cell for sheet in sheets for row in sheet.to_python() for cell in row}
    assert "=1+1" in cells
    assert pytest.approx(awkward.models["linear"].metrics.test["rmse"], rel=1e-14) in list(cells)
    archive = zipfile.ZipFile(awkward_files / "report.xlsx")
    assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


def test_a_quarto_that_does_not_run_is_refused_too(monkeypatch, tmp_path):
    silent = tmp_path / "quarto"
    silent.write_text("#!/bin/sh\n")
    silent.chmod(0o755)
    monkeypatch.setattr(shutil, "which", lambda *_, **__: silent)
    with pytest.raises(InputError, match="does not run"):
        check_formats(["docx"])


@needs("quarto")
def test_each_line_of_words_contents_asks_for_its_headings_page(awkward, awkward_files):
    xml = word_xml(awkward_files / "report.docx")
    marked = {
        mark.get(f"{W}name"): "".join(paragraph.itertext())
        for paragraph in xml.iter(f"{W}p")
        for mark in paragraph.iter(f"{W}bookmarkStart")
    }
    lines = [(p, field) for p in xml.iter(f"{W}p") for field in p.iter(f"{W}fldSimple")]
    assert len(lines) == sum(bool(heading.number) for heading in compose_report(awkward).headings) > 5
    assert all(marked[field.get(f"{W}instr").split()[1]] == "".join(p.itertext()) for p, field in lines)


@needs("quarto")
def test_an_svg_logo_reaches_word_as_a_bitmap_without_the_files_that_it_links_to(tmp_path):
    Image.new("RGB", (9, 9), "blue").save(tmp_path / "other.png")
    linked = f'<image href="{tmp_path / "other.png"}" width="20" height="10"/>'
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10"><path d="M0 0h20v10H0" fill="red"/>{linked}</svg>'
    )
    logo = Logo(format="svg", content=base64.b64encode(svg.encode()).decode())
    archive = zipfile.ZipFile(io.BytesIO(quarto.word(Document(Names(), Style(logo=logo), "Title"), {})))
    (picture,) = (Image.open(archive.open(name)) for name in archive.namelist() if "media/" in name)
    assert picture.convert("RGB").getcolors() == [(480 * 240, (255, 0, 0))]


def test_a_workbook_shows_the_hour_of_an_hourly_forecast():
    hours = pd.DataFrame({"time": pd.date_range("2025-03-04", periods=3, freq="h"), "prediction": [1.0, 2.0, 3.0]})
    for frame, shown in ((hours, True), (hours.assign(time=hours.time.dt.normalize()), False)):
        book = spreadsheet.write(Document(Names(), Style(), title="Load", markdown=""), frame)
        assert (b"hh:mm" in zipfile.ZipFile(io.BytesIO(book)).read("xl/styles.xml")) == shown
