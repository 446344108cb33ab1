"""The PDF's pages, the house style, and what rendering does when something is missing."""

import base64
import http.server
import subprocess
import threading

import pytest
from PIL import Image

from reporter.errors import InputError
from reporter.render import fonts
from reporter.render.preview import preview
from reporter.render.style import style_from
from reporter.render.text.document import compose_report
from reporter.render.write import write_documents
from reporter.render.writers import pdf
from reporter.results.style import Logo, Style
from reporter.settings import Appearance
from tests.render import factory
from tests.render.reading import needs, pdf_pages, pdf_words

# A4 with 22 mm margins, in points.
RIGHT = 595.3 - 62.4


def printed(folder, source, formats=("pdf",), **style):
    result = factory.result(style=Style(templates={"report.md.j2": source}, **style))
    return write_documents(result, folder, formats)


@needs("pdftotext")
def test_nothing_passes_the_margin(awkward_files):
    assert max(word[2] for page in pdf_words(awkward_files / "report.pdf") for word in page) <= RIGHT + 1


@needs("pdftotext")
def test_the_contents_give_the_right_pages_and_the_header_runs(awkward, awkward_files):
    pages = pdf_pages(awkward_files / "report.pdf", "-layout")
    entry = next(line for line in pages[1].splitlines() if "Takeaways" in line)
    page = pages[int(entry.split("Takeaways")[1].split()[0]) - 1]
    assert "Predictability." in page
    assert all(awkward.style.title in page.splitlines()[0] for page in pages[1:])


@needs("pdftotext")
def test_the_brief_is_a_page_or_two_on_the_paper_asked_for(awkward, tmp_path):
    style = Style(audience="summary", paper="letter")
    write_documents(awkward.model_copy(update={"style": style}), tmp_path, ["pdf"])
    assert len(pdf_pages(tmp_path / "report.pdf")) <= 2
    assert "(letter)" in subprocess.check_output(["pdfinfo", tmp_path / "report.pdf"], text=True)


def test_a_logo_is_stored_in_the_result_and_outlives_its_file(tmp_path):
    Image.new("CMYK", (3000, 1000)).save(tmp_path / "logo.jpg")
    logo = style_from(Appearance(logo=tmp_path / "logo.jpg")).logo
    (tmp_path / "logo.jpg").unlink()
    printed(tmp_path, "Text", ["html", "pdf"], logo=logo)
    assert logo.content in (tmp_path / "report.html").read_text()
    assert b"/Width 720" in (tmp_path / "report.pdf").read_bytes()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"logo": "absent.png"}, "does not exist"),
        ({"logo": __file__}, "cannot be read as a picture"),
        ({"notes": {"sumary": "Hello"}}, "Did you mean 'summary'"),
        ({"template": __file__}, "takes a folder"),
    ],
)
def test_a_faulty_style_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        style_from(Appearance(**settings))


def test_a_note_with_no_section_is_not_lost_in_silence(tmp_path):
    assert "note on forest" in printed(tmp_path, "Text", ["html"], notes={"forest": "Hello"}).warnings[0]


def test_a_logo_cannot_bring_in_a_file_or_a_web_address(tmp_path):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    Image.new("RGB", (123, 45)).save(tmp_path / "other.png")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        places = (f"http://127.0.0.1:{server.server_port}/a.png", (tmp_path / "other.png").as_uri())
        images = "".join(f'<image href="{place}" width="9" height="9"/>' for place in places)
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{images}</svg>'
        printed(tmp_path, "Text", logo=Logo(format="svg", content=base64.b64encode(svg.encode()).decode()))
        server.shutdown()
    assert requests == []
    assert b"/Width 123" not in (tmp_path / "report.pdf").read_bytes()


def test_without_pango_the_html_is_written_with_the_install_line(tmp_path, monkeypatch):
    def fail(_):
        raise OSError("cannot load library 'libpango-1.0-0'")

    monkeypatch.setattr(pdf, "import_module", fail)
    monkeypatch.setattr(pdf.platform, "system", lambda: "Linux")
    monkeypatch.setattr(pdf.platform, "freedesktop_os_release", lambda: {"ID": "rocky", "ID_LIKE": "rhel fedora"})
    written = printed(tmp_path, "Text")
    assert written.paths == (tmp_path / "report.html",)
    assert written.warnings[0].endswith("sudo dnf install pango")


def test_a_script_that_no_font_has_gets_one_warning_that_names_a_font(tmp_path, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    assert fonts.cover("Доход β µ ≤ −1²").missing == ""
    [warning] = printed(tmp_path, "満足度 서울 อายุ").warnings
    assert "Install Noto Sans CJK and Noto Sans Thai" in warning


@needs("pdfimages")
def test_the_pdf_holds_each_figure_pixel_for_pixel(awkward, awkward_files, tmp_path):
    subprocess.run(["pdfimages", awkward_files / "report.pdf", tmp_path / "found"], check=True)
    drawn = [awkward_files / "report_assets" / f"{key}.png" for key in compose_report(awkward).figures]
    for found, figure in zip(sorted(tmp_path.iterdir()), drawn, strict=True):
        assert Image.open(found).tobytes() == Image.open(figure).tobytes()


@needs("pdftotext")
def test_a_preview_holds_one_section(awkward, tmp_path):
    preview(awkward, "baseline", tmp_path)
    [page] = pdf_pages(tmp_path / "report.pdf")
    assert "Baseline" in page and "Summary" not in page
