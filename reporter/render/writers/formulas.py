"""Formulas as SVG pictures, because WeasyPrint flattens MathML."""

import hashlib
import json
import logging
import os
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from reporter.render.figures import theme
from reporter.render.text.environment import cache_folder

SIZE = 20

_TYPESETTING = threading.Lock()


class Formula(NamedTuple):
    """`style` sizes the picture in ems, and stands it on the text's baseline."""

    svg: str
    style: str


@cache
def typeset(tex: str, inline: bool) -> Formula:
    """It is kept on disk under what it shows."""
    key = hashlib.sha256(f"{inline}{tex}".encode() + Path(__file__).read_bytes()).hexdigest()
    saved = cache_folder() / f"reporter-formula-{key[:32]}.json"
    with suppress(OSError):
        return Formula(*json.loads(saved.read_bytes()))
    with _TYPESETTING:
        formula = _typeset(tex.strip(), inline)
        with suppress(OSError):
            partial = saved.with_suffix(f".{os.getpid()}")
            partial.write_text(json.dumps(formula))
            partial.replace(saved)
    return formula


def _typeset(tex: str, inline: bool) -> Formula:
    # ziamath logs through the root logger, which would give it a handler for good if it had none.
    logging.root.addHandler(placeholder := logging.NullHandler())
    import ziamath

    # WeasyPrint paints plain paths a little more quickly than reused symbols.
    symbols, ziamath.config.svg2 = ziamath.config.svg2, False
    try:
        formula = ziamath.Latex(tex, size=SIZE, inline=inline, color=theme.INK)
        _, top, width, height = map(float, formula.svgxml().attrib["viewBox"].split())
        return Formula(formula.svg(), f"width:{width / SIZE:.2f}em;vertical-align:{-(top + height) / SIZE:.2f}em")
    finally:
        ziamath.config.svg2 = symbols
        logging.root.removeHandler(placeholder)
