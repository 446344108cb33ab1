"""The charts of page 1's plan as PowerPoint's own, whose numbers open in a worksheet."""

import io
import math
import re
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_LINE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt
from xlsxwriter import Workbook

from reporter.render.figures import theme
from reporter.render.text import locales, numbers
from reporter.render.text.phrases import Phrases
from reporter.results.page import Bar, Chart, Line

# The share of the bars' axis that a label takes, and about how many spaces fill that axis.
_LABEL, _SPACES = 0.2, 80
_MOST_TICKS = 6
_MOST_MARKERS = 12


class _Data(CategoryChartData):
    """python-pptx would write a level such as "=1+1" as a formula, and one like an address as a link."""

    @property
    def xlsx_blob(self) -> bytes:
        file = io.BytesIO()
        with Workbook(file, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}) as book:
            sheet = book.add_worksheet()
            sheet.set_column(0, len(self), 22)
            sheet.write_column(1, 0, [category.label for category in self.categories])
            for position, series in enumerate(self, 1):
                sheet.write_column(0, position, [series.name, *series.values])
        return file.getvalue()


def add_chart(shapes: Any, box: Sequence[int], found: Chart, phrases: Phrases, accent: str) -> Any:
    """Returns the frame that holds it."""
    frame = (_bars if found.bars else _lines)(shapes, box, found, phrases, accent)
    chart = frame.chart
    chart.has_title = False
    chart.font.size, chart.font.color.rgb = Pt(14), rgb(theme.INK)
    chart.category_axis.format.line.color.rgb = rgb(theme.LIGHT)
    chart.category_axis.major_tick_mark = chart.value_axis.major_tick_mark = XL_TICK_MARK.NONE
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    return frame


def rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:])


def _bars(shapes: Any, box: Sequence[int], found: Chart, phrases: Phrases, accent: str) -> Any:
    data = _Data()
    data.categories = [phrases.text(bar.label) for bar in found.bars]
    data.add_series(phrases.word("chart.value"), [bar.value.value for bar in found.bars])
    frame = shapes.add_chart(XL_CHART_TYPE.BAR_CLUSTERED, *box, data)
    chart = frame.chart
    chart.has_legend = False
    chart.category_axis.reverse_order = True
    plot = chart.plots[0]
    plot.gap_width, plot.vary_by_categories = 45, False
    (series,) = plot.series
    series.invert_if_negative = False
    _paint(series, theme.tint(accent, 0.45))
    for point, bar in zip(series.points, found.bars, strict=True):
        if bar.strong:
            _paint(point, theme.legible(accent))
    # Or PowerPoint would leave a strong bar white where it is negative.
    for position in series._element.findall("{*}dPt/{*}idx"):
        position.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
    if any(bar.lower is not None for bar in found.bars):
        series._element.find("{*}cat").addprevious(_error_bars(found.bars))
    ends = [0, *(end for bar in found.bars for end in (bar.value.value, bar.lower, bar.upper) if end is not None)]
    low, high = min(ends), max(ends)
    reach = high - low or 1
    axis = chart.value_axis
    axis.visible = axis.has_major_gridlines = False
    axis.minimum_scale, axis.maximum_scale = low - _LABEL * reach * (low < 0), high + _LABEL * reach * (high > 0)
    for point, bar in zip(series.points, found.bars, strict=True):
        _label(point.data_label, bar, phrases.text(bar.value), reach)
    return frame


def _label(label: Any, bar: Bar, text: str, reach: float) -> None:
    """It follows the worksheet, in the units of `text`: inside a long bar, and else moved clear of the bar's range."""
    size, sign = abs(bar.value.value), math.copysign(1, bar.value.value)
    near, far = sorted(size if end is None else sign * end for end in (bar.lower, bar.upper))
    inside = near > _LABEL * reach
    label.position = XL_LABEL_POSITION.INSIDE_BASE if inside else XL_LABEL_POSITION.OUTSIDE_END
    label.font.size, label.font.bold = Pt(16), True
    label.font.color.rgb = rgb("#ffffff" if inside and bar.strong else theme.INK)
    parts = re.fullmatch(r"[+−]?(\D*)(?:.*\d)?(.*)", text.replace('"', ""))
    assert parts
    gap = "" if inside else "\u00a0" * round(_SPACES * (far - size) / reach)
    digits = "#,##0" + ("." + "0" * bar.value.decimals) * (bar.value.decimals > 0)
    plus = "+" * (bar.value.signed and size > 0)
    code = f'"{gap}{plus}{parts[1]}"{digits}"{parts[2]}";"−{parts[1]}"{digits}"{parts[2]}{gap}"'.replace('""', "")
    number_format = parse_xml(f'<c:numFmt {nsdecls("c")} sourceLinked="0"/>')
    number_format.set("formatCode", code)
    label._dLbl.find("{*}idx").addnext(number_format)
    label._dLbl.find("{*}txPr/{*}bodyPr").set("wrap", "none")


def _paint(bar: Any, colour: str) -> None:
    bar.format.fill.solid()
    bar.format.fill.fore_color.rgb = rgb(colour)


def _error_bars(bars: Sequence[Bar]) -> Any:
    """python-pptx has no interface for them."""

    def lengths(ends: Sequence[float | None], sign: int) -> str:
        sizes = (
            0 if end is None else max(sign * (end - bar.value.value), 0) for end, bar in zip(ends, bars, strict=True)
        )
        points = "".join(f'<c:pt idx="{at}"><c:v>{size:.4g}</c:v></c:pt>' for at, size in enumerate(sizes))
        return f'<c:numLit><c:ptCount val="{len(bars)}"/>{points}</c:numLit>'

    return parse_xml(
        f'<c:errBars {nsdecls("c", "a")}><c:errBarType val="both"/><c:errValType val="cust"/><c:noEndCap val="1"/>'
        f"<c:plus>{lengths([bar.upper for bar in bars], 1)}</c:plus>"
        f"<c:minus>{lengths([bar.lower for bar in bars], -1)}</c:minus>"
        f'<c:spPr><a:ln w="12700"><a:solidFill><a:srgbClr val="{theme.INK[1:]}"/></a:solidFill></a:ln></c:spPr>'
        "</c:errBars>"
    )


def _scale(axis: Any, percent: bool, values: Sequence[float]) -> None:
    axis.format.line.fill.background()
    axis.major_gridlines.format.line.color.rgb = rgb(theme.FAINT)
    digits = "#,##0" if max(map(abs, values), default=0) >= 1000 else "General"
    axis.tick_labels.number_format = digits + '"%"' * percent
    axis.tick_labels.number_format_is_linked = False


def _lines(shapes: Any, box: Sequence[int], found: Chart, phrases: Phrases, accent: str) -> Any:
    places = sorted({x for line in found.lines for x in line.x})
    data = _Data()
    data.categories = [phrases.text(found.ticks[round(x)]) for x in places] if found.ticks else _times(places, found)
    looks, colours = [], cycle((accent, *theme.COLOURS))
    for line in found.lines:
        colour = (
            next(colours) if line.strong or (line.label and not found.mark and len(found.lines) > 2) else theme.GREY
        )
        colour = accent if line.dashed else colour
        for name, values, limit in _series(line, found, phrases):
            at = dict(zip(line.x, values, strict=True))
            data.add_series(name, [None if (y := at.get(x)) is None else float(f"{y:.5g}") for x in places])
            looks.append((line, colour, limit))
    frame = shapes.add_chart(XL_CHART_TYPE.LINE_MARKERS, *box, data)
    chart = frame.chart
    for series, (line, colour, limit) in zip(chart.plots[0].series, looks, strict=True):
        _stroke(series, theme.tint(colour, 0.5) if limit else colour, line, limit)
    chart.has_legend = len(looks) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    heights = [y for series in data for y in series.values if y is not None]
    _scale(chart.value_axis, found.percent, heights)
    low, high = min(heights, default=0), max(heights, default=0)
    if 0 < low < high:
        step = 10 ** math.floor(math.log10(high - low))
        from_zero = theme.starts_from_zero(low, high) and found.mark is None
        chart.value_axis.minimum_scale = 0 if from_zero else step * math.floor(low / step)
    if found.mark is not None:
        _mark(chart.plots[0].series[0], sum(x < found.mark for x in places[:-1]), phrases.word("heading.change"))
    if found.axis:
        title = chart.category_axis.axis_title.text_frame
        title.text = phrases.text(found.axis)
        title.paragraphs[0].font.size, title.paragraphs[0].font.bold = Pt(14), False
    if not found.ticks:
        skip = parse_xml(f'<c:tickLblSkip {nsdecls("c")} val="{math.ceil(len(places) / _MOST_TICKS)}"/>')
        chart.category_axis._element.find("{*}noMultiLvlLbl").addprevious(skip)
        chart.category_axis.tick_labels.font.size = Pt(12)
    return frame


def _series(line: Line, found: Chart, phrases: Phrases) -> list[tuple[str, Sequence[float | None], bool]]:
    """The line and the edges of its band: each one's name and values, and whether it is an edge."""
    name = " ".join(phrases.text(part) for part in (found.title, line.label) if part) if line.label else ""
    edges = [(phrases.word(f"chart.{end}"), getattr(line, end), True) for end in ("lower", "upper") if line.lower]
    return [(name or phrases.word("line.observed"), line.y, False), *edges]


def _stroke(series: Any, colour: str, line: Line, limit: bool) -> None:
    series.smooth = False
    stroke = series.format.line
    stroke.color.rgb, stroke.width = rgb(colour), Pt(1 if limit else 2.5 if line.strong else 1.75)
    stroke.dash_style = MSO_LINE.DASH if line.dashed and not limit else MSO_LINE.SOLID
    dotted = len(line.x) <= (1 if limit else _MOST_MARKERS)
    series.marker.style = XL_MARKER_STYLE.CIRCLE if dotted else XL_MARKER_STYLE.NONE
    if dotted:
        series.marker.size = 6
        series.marker.format.line.color.rgb = rgb(colour)
        _paint(series.marker, colour)


def _mark(series: Any, position: int, text: str) -> None:
    label = series.points[position].data_label
    label.text_frame.text = f"▲\n{text}"
    label.position = XL_LABEL_POSITION.BELOW


def _times(places: Sequence[float], found: Chart) -> list[str]:
    """With no more of the calendar than tells them apart."""
    if not found.is_date:
        return [numbers.exact(x) for x in places]
    moments = [numbers.as_moment(x) for x in places]
    for parts in ("y", "yMMM", "yMMMd"):
        if len(set(texts := [locales.calendar(moment, parts) for moment in moments])) == len(places):
            return texts
    return [f"{text}, {moment:%H:%M}" for text, moment in zip(texts, moments, strict=True)]
