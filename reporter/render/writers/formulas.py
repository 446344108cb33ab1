"""Formulas as SVG pictures, because WeasyPrint flattens MathML."""

import base64
import hashlib
import logging
import os
import threading
from contextlib import suppress
from functools import cache
from html import escape
from pathlib import Path

from reporter.render.figures import theme
from reporter.render.text.environment import cache_folder

SIZE = 20

_TYPESETTING = threading.Lock()


@cache
def picture(tex: str, inline: bool) -> str:
    """An HTML image, sized in ems and standing on the text's baseline. It is kept on disk under what it shows."""
    key = hashlib.sha256(f"{inline}{tex}".encode() + Path(__file__).read_bytes()).hexdigest()
    saved = cache_folder() / f"reporter-formula-{key[:32]}.html"
    with suppress(OSError):
        return saved.read_text(encoding="utf-8")
    with _TYPESETTING:
        image = _typeset(tex.strip(), inline)
        with suppress(OSError):
            partial = saved.with_suffix(f".{os.getpid()}")
            partial.write_text(image, encoding="utf-8")
            partial.replace(saved)
    return image


def _typeset(tex: str, inline: bool) -> str:
    # ziamath logs through the root logger, which would give it a handler for good if it had none.
    logging.root.addHandler(placeholder := logging.NullHandler())
    try:
        import ziamath

        formula = ziamath.Latex(tex, size=SIZE, inline=inline, color=theme.INK)
        _, top, width, height = map(float, formula.svgxml().attrib["viewBox"].split())
        content = base64.b64encode(formula.svg().encode()).decode()
    finally:
        logging.root.removeHandler(placeholder)
    style = f"width:{width / SIZE:.2f}em;vertical-align:{-(top + height) / SIZE:.2f}em"
    return f'<img class="math" alt="{escape(tex)}" style="{style}" src="data:image/svg+xml;base64,{content}">'
