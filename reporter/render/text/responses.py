"""One document for several responses: a table of them all, and then each one's page 1."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from reporter.render.text.document import Document, compose
from reporter.results.result import Result


def compose_responses(results: Mapping[str, Result], context: Mapping[str, Any]) -> Document:
    first = next(iter(results.values()))
    style = first.style.model_copy(update={"notes": {}, "title": None, "audience": "summary"})
    document = compose("pages/responses.md.j2", first, style=style, context=context)
    for number, (place, result) in enumerate(results.items(), 1):
        own = compose("pages/response.md.j2", result, style=style, context={**context, "place": place})
        # Every page 1 has the same keys for its headings and figures.
        prefix = f"response-{number}-"
        document.markdown += "\n" + re.sub(r"(?m)^::: figure |(?<!\\)\{#", rf"\g<0>{prefix}", own.markdown)
        document.headings += [replace(heading, key=prefix + heading.key) for heading in own.headings]
        for key, drawing in own.figures.items():
            document.figures[prefix + key] = replace(drawing, function="page.chart_of", args=(result, *drawing.args))
    return document
