"""Page 1 by itself, for the body of a mail and the head of a workbook."""

import re
from dataclasses import replace

from reporter.render.text.document import Document, compose_brief
from reporter.render.text.plain import as_text
from reporter.results.result import Result


def first_page(result: Result) -> Document:
    """The brief up to its first page break, without the heading that it opens with."""
    brief = compose_brief(result)
    markdown = re.sub(r"\A# .*\n", "", re.split(r"(?m)^::: page$", brief.markdown)[0])
    figures = {key: figure for key, figure in brief.figures.items() if f"::: figure {key}\n" in markdown}
    return replace(brief, markdown=markdown, figures=figures)


def paragraphs(page: Document) -> list[tuple[str, bool]]:
    """Each as plain text, and whether it is a heading. A key figure and its label make one."""
    markdown = re.sub(r"(?m)^(::: part figure\n\n.*)\n\n", r"\1 ", page.markdown)
    headings = "\n\n".join(re.findall(r"(?m)^(?:#+|::: (?:caution|note)) .*", markdown))
    titles = as_text(replace(page, markdown=headings)).splitlines()
    return [(line, line in titles) for line in as_text(replace(page, markdown=markdown)).splitlines()]
