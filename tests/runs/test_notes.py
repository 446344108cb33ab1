"""Notes from Markdown files."""

import re
import shutil
import zipfile
from pathlib import Path

from tests.render.reading import needs

NOTE = """\
# Our view

The **slow** part is $Q_b / Q$, at $5-$10, says [the plan](https://example.org/plan) of März.

- one
  1. *inner*

<script>alert(1)</script> {{< meta lang >}} ![a picture](data.csv) [here](file:///notes) [](#data)

::: table columns

$$
x \\in (0, 1] {{< meta lang >}}
$$
"""


def box(project):
    page = (project.folder / "report.html").read_text(encoding="utf-8")
    return re.search(r'<div class="box note">(.*?)</div>', page, re.DOTALL)[1]


def test_markdown_is_set_and_nothing_else_is_active(project):
    Path("tiny/report.md.j2").write_text("# Summary {{ anchor('summary') }}\n\nText\n")
    Path("private").mkdir()
    Path("private/view.md").write_bytes(NOTE.encode("utf-16"))
    assert project.build("--note", "summary=@private/view.md", "--format", "qmd") == 0
    html = box(project)
    assert "<strong>Our view</strong>" in html and "<strong>slow</strong>" in html and "März" in html
    assert 'alt="Q_b / Q"' in html and "at $5-$10" in html and html.count("<img") == 2
    assert re.search(r"<ul>.*one.*<ol>.*<em>inner</em>", html, re.DOTALL)
    assert re.findall('href="(.*?)"', html) == ["https://example.org/plan"]
    assert "&lt;script&gt;" in html and "::: table columns" in html
    assert "{{< meta" not in (project.folder / "report.qmd").read_text(encoding="utf-8")
    assert "private" not in project.result()["provenance"]["command"]
    shutil.rmtree("private")
    assert project.run("render", str(project.folder), "--note", "data=@ana: *see* this", "--jobs", "1") == 0
    assert box(project) == html
    assert project.run("render", str(project.folder), "--note", "summary=@ana: *see* this", "--jobs", "1") == 0
    assert "@ana: *see* this" in box(project)


def test_a_note_lasts_across_refreshes_and_follows_its_file(project):
    Path("tiny/report.md.j2").write_text("# Summary {{ anchor('summary') }}\n\nText\n")
    Path("view.md").write_text("*First*")
    project.configure('data = "data.csv"\nnote.summary = "@view.md"')
    assert project.refresh() == ["built"]
    Path("view.md").write_text("*Second*")
    assert project.refresh() == ["rendered"]
    project.data(rows=130)
    assert project.refresh() == ["built"]
    assert "<em>Second</em>" in box(project)


def test_a_missing_file_or_a_broken_formula_is_refused_before_fitting(project):
    assert project.build("--note", "summary=@view.md") == 2
    assert "The note view.md cannot be read" in project.err
    Path("view.md").write_text(r"$\left( x^$")
    assert project.build("--note", "summary=@view.md") == 2
    assert "has a formula that cannot be set" in project.err
    assert not project.folder.exists()


@needs("quarto")
def test_the_word_brief_has_native_formulas_and_no_forced_page_break(project):
    Path("tiny/brief.md.j2").write_text("# Summary {{ anchor('summary') }}\n\nText\n\n::: page\n:::\n\n# More\n")
    Path("view.md").write_text(NOTE, encoding="utf-8")
    assert project.build("--note", "summary=@view.md", "--audience", "summary", "--format", "docx") == 0
    xml = zipfile.ZipFile(project.folder / "report.docx").read("word/document.xml").decode()
    assert xml.count("<m:oMath>") == 2 and "More" in xml and 'w:type="page"' not in xml
