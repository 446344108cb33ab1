"""A Document as an editable Quarto project, and as the Word file that Quarto makes from it."""

import base64
import io
import json
import re
import shutil
import subprocess
import sysconfig
import tempfile
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path
from xml.etree import ElementTree

from reporter.errors import InputError, ReporterError
from reporter.render import fonts
from reporter.render.figures import theme
from reporter.render.tables.fitting import Fitted, fit
from reporter.render.text import markup
from reporter.render.text.document import Document
from reporter.render.text.environment import markup_environment
from reporter.render.text.outline import PLACED, outside_code
from reporter.render.writers.pictures import Pictures, inches
from reporter.results.style import Logo

ASSETS = "report_assets"
# Pandoc's extensions that would change a name such as "a--b", "it's" or "(a) first".
READER = "markdown-smart-fancy_lists-example_lists-citations-implicit_figures-implicit_header_references"

_OPENING = re.compile(r"^::: (\w+) ?(.*)$", re.MULTILINE)
_FORMULA = re.compile(r"^\$\$.*?\$\$", re.MULTILINE | re.DOTALL)
_PAGE_BREAK = "{{< pagebreak >}}"


def program() -> str:
    found = shutil.which("quarto") or shutil.which("quarto", path=sysconfig.get_path("scripts"))
    if not found:
        raise InputError(
            "Word files need Quarto, which is not installed. Install it with: pip install quarto-cli "
            "(or from https://quarto.org/docs/get-started/)."
        )
    # conda's Quarto, on PATH without its environment, prints no version and yet exits with 0.
    if not subprocess.run([found, "--version"], capture_output=True).stdout.strip():
        raise InputError(f"Quarto is needed, and {found} does not run. If it is conda's, activate that first.")
    return found


def project(document: Document, pictures: Pictures) -> dict[str, bytes]:
    """The content of each file, by its path."""
    return _project(document, pictures, document.style.logo)


def word(document: Document, pictures: Pictures) -> bytes:
    logo = document.style.logo and Logo(format="png", content=base64.b64encode(logo_png(document.style.logo)).decode())
    files = _project(document, pictures, logo)
    return _run(["render", "report.qmd", "--to", "docx", "--no-execute"], files, "report.docx")


def logo_png(logo: Logo) -> bytes:
    """Office files need a bitmap. The Typst that comes with Quarto draws one from an SVG."""
    content = base64.b64decode(logo.content)
    if logo.format == "png":
        return content
    drawing = ElementTree.fromstring(content)
    # Typst would follow links to other files.
    for parent in list(drawing.iter()):
        parent[:] = [child for child in parent if not _is_linked_picture(child)]
    page = b'#set page(width: auto, height: auto, margin: 0pt, fill: none)\n#image("logo.svg", height: 1in)'
    files = {"logo.svg": ElementTree.tostring(drawing), "logo.typ": page}
    return _run(["typst", "compile", "logo.typ", "logo.png", "--ppi", "240"], files, "logo.png")


def _is_linked_picture(element: ElementTree.Element) -> bool:
    addresses = [value for name, value in element.items() if name.endswith("href")]
    return element.tag.lower().endswith("image") and not all(a.startswith(("data:", "#")) for a in addresses)


def _run(arguments: list[str], files: Mapping[str, bytes], output: str) -> bytes:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / ASSETS).mkdir()
        for path, content in files.items():
            (folder / path).write_bytes(content)
        command = [program(), *arguments]
        done = subprocess.run(command, cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            raise ReporterError(f"Quarto could not write {output}:\n{said[-800:]}")
        return (folder / output).read_bytes()


def _project(document: Document, pictures: Pictures, logo: Logo | None) -> dict[str, bytes]:
    files = {f"{key}.png": pictures[key] for key in document.figures}
    files |= {path.name: path.read_bytes() for path in fonts.FILES.values()}
    files["FONT-LICENSE.txt"] = fonts.FILES["Regular"].with_name("LICENSE.md").read_bytes()
    env = markup_environment(document.style.templates)
    for name in ("style.css", "contents.lua"):
        files[name] = env.get_template(f"quarto/{name}.j2").render(style=document.style).encode()
    files["reference.docx"] = reference(env.get_template("quarto/reference.xml.j2").render(style=document.style))
    text = front_matter(document, _formats(document))
    if logo:
        name = f"house.logo.{logo.format}"
        files[name] = base64.b64decode(logo.content)
        text += f'![]({ASSETS}/{name}){{height=0.45in fig-alt="Logo"}}\n\n'
    text += _body(document, pictures)
    return {"report.qmd": text.encode()} | {f"{ASSETS}/{name}": content for name, content in files.items()}


def reference(xml: str) -> bytes:
    """The Office file that lends its styles. In the template, a comment gives each part's path."""
    _, *parts = re.split(r"<!-- part: (.*?) -->", xml)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for path, content in zip(parts[::2], parts[1::2], strict=True):
            archive.writestr(zipfile.ZipInfo(path), '<?xml version="1.0" encoding="UTF-8"?>' + content.strip())
    return file.getvalue()


def metadata(text: str) -> str:
    return str(markup.escape(_inert(text)))


def front_matter(document: Document, formats: str) -> str:
    return f"""---
title: {_quoted(metadata(document.title))}
subtitle: {_quoted(metadata(document.subtitle))}
lang: {document.language}
engine: markdown
from: {READER}
format:
{formats}---

"""


def _formats(document: Document) -> str:
    return f"""\
  html:
    toc: true
    toc-depth: 2
    embed-resources: true
    html-math-method: mathml
    css: {ASSETS}/style.css
  docx:
    reference-doc: {ASSETS}/reference.docx
  typst:
    papersize: {"us-letter" if document.style.paper == "letter" else "a4"}
    margin: {{x: 22mm, y: 22mm}}
    mainfont: {fonts.FAMILY}
    fontsize: 10pt
    font-paths: {ASSETS}
filters:
  - {ASSETS}/contents.lua
"""


def picture(document: Document, key: str, size: str = "") -> str:
    return f"![]({ASSETS}/{key}.png){{{size}fig-alt={_quoted(_inert(document.figures[key].alt))}}}"


def _body(document: Document, pictures: Pictures) -> str:
    def placed(found: re.Match[str]) -> str:
        key, caption = found["key"], found["caption"].strip()
        caption = re.sub(r"^\*\*.*?\*\*", rf"[\g<0>]{{#{found['kind']}-{key}}}", caption)
        if found["kind"] == "table":
            table = document.tables[key]
            above = _styled("Table Caption", caption) + "\n\n" if caption else ""
            return above + "\n\n".join(pipe_table(piece, table.strong) for piece in fit(table))
        share = theme.share_of_page(*inches(pictures[key]))
        return (
            _styled("Figure", picture(document, key, f"width={share:.0%} "))
            + "\n\n"
            + _styled("Image Caption", caption)
        )

    def opening(found: re.Match[str]) -> str:
        if found[1] == "contents":
            return f'{_PAGE_BREAK}\n\n::: {{.content-hidden when-format="html"}}\n\n{_contents(document)}'
        if found[1] == "page":
            # Word sets page 1 less tightly than the PDF, and a break after it would leave a page empty, or nearly.
            return f'::: {{.content-hidden when-format="docx"}}\n\n{_PAGE_BREAK}\n\n:::\n\n::: {{.new-page}}'
        if found[1] == "part":
            return f"::: {{.part .{found[2].split()[0]}}}"
        if found[1] == "detail":
            return f"::: {{.detail}}\n\n{_styled('Detail Title', f'**{found[2]}**')}"
        return f'::: {{.box .{found[1]} custom-style="Box"}}\n\n{_styled("Box Title", f"**{found[2]}**")}'

    def converted(text: str) -> str:
        return _OPENING.sub(opening, PLACED.sub(placed, _FORMULA.sub(_paired, text)))

    return outside_code(document.markdown, converted)


def _paired(formula: re.Match[str]) -> str:
    """Brackets and bars as pairs. Pandoc would give a sum only the opening one, which LibreOffice cannot draw."""
    if formula[0].count("(") != formula[0].count(")") or re.search(r"\\[bB]igg?[lr]?[(|]|\\\|", formula[0]):
        return formula[0]  # As in an analyst's note, where they may be no pairs or be sized by hand.
    tex = re.sub(r"(?<!\\left)\(", r"\\left(", re.sub(r"(?<!\\right)\)", r"\\right)", formula[0]))
    return re.sub(r"\|([^|]+)\|", r"\\left|\1\\right|", tex) if r"\left|" not in tex else tex


def _inert(text: str) -> str:
    """In metadata and attributes Quarto runs even an escaped shortcode. An invisible joiner breaks it up."""
    return text.replace("{<", "{\u2060<").replace(">}", ">\u2060}")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _styled(word_style: str, content: str) -> str:
    return f'::: {{custom-style="{word_style}"}}\n{content}\n:::'


def _contents(document: Document) -> str:
    entries = (
        _styled(f"Contents {heading.level}", f"[{heading.number} {heading.title}](#{heading.key})")
        for heading in document.headings
        if heading.number
    )
    return "\n\n".join([_styled("TOC Heading", "Contents"), *entries])


def pipe_table(piece: Fitted, bold: Collection[int]) -> str:
    def line(cells: tuple[str, ...], strong: bool = False) -> str:
        texts = (str(markup.strong(cell) if strong and cell else markup.escape(cell)) for cell in cells)
        return "| " + " | ".join(texts) + " |"

    # Pandoc takes the columns' widths from the dashes when a line is longer than its 72 columns.
    dashes = ("-" * max(3, round(90 * width / sum(piece.widths))) for width in piece.widths)
    rule = "|".join(f"{run}:" if numeric else f":{run}" for run, numeric in zip(dashes, piece.numeric, strict=True))
    rows = (line(row, position in bold) for position, row in enumerate(piece.rows))
    return "\n".join([line(piece.headers), f"|{rule}|", *rows])
