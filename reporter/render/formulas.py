"""Formulas as SVG pictures, because WeasyPrint flattens MathML."""

import base64
from functools import cache
from html import escape

SIZE = 20


@cache
def picture(tex: str, inline: bool) -> str:
    """An HTML image, sized in ems and standing on the text's baseline."""
    import ziamath

    formula = ziamath.Latex(tex.strip(), size=SIZE, inline=inline, color="#22272e")
    _, top, width, height = map(float, formula.svgxml().attrib["viewBox"].split())
    content = base64.b64encode(formula.svg().encode()).decode()
    style = f"width:{width / SIZE:.2f}em;vertical-align:{-(top + height) / SIZE:.2f}em"
    return f'<img class="math" alt="{escape(tex.strip())}" style="{style}" src="data:image/svg+xml;base64,{content}">'
