"""Whatever the table, each gap, direction and verdict on page 1 agrees with the figures printed beside it."""

import re

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from reporter.analyses.page.slots import association
from reporter.render.text.document import answer
from reporter.render.text.names import Names
from reporter.render.text.phrases import Phrases
from reporter.render.text.plain import render_text

MACHINERY = re.compile(r"--\w|\b(model|regression|folds?|independent units|p\s*[=<]|nan|None|not defined)\b")


def table(seed, rows, kind):
    random = np.random.default_rng(seed)
    size, noise = random.normal(size=(2, rows))
    frame = pd.DataFrame(
        {
            "size": np.exp(size / 2) * 10.0 ** random.integers(-2, 5),
            "visits": random.poisson(np.exp(1 + size / 2)),
            "colour": random.choice(["red", "green", "blue", "other"], rows, p=[0.4, 0.3, 0.2, 0.1]),
            "side": np.where(size * random.integers(0, 2) + random.normal(size=rows) > 0, "left", "right"),
        }
    )
    effects = random.normal(size=4) * (random.random(4) < 0.7)
    signal = effects @ [size, size**2 / 3, frame["colour"] == "red", frame["side"] == "left"] + noise
    scale = 10.0 ** random.integers(-3, 5)
    responses = {
        "quantity": (signal + random.choice([0, 10, 1000])) * scale,
        "amount": np.exp(signal / 2) * scale,
        "binary": np.where(signal > np.quantile(signal, random.uniform(0.5, 0.9)), "yes", "no"),
    }
    return frame.assign(y=responses[kind])


def values(message, *keys):
    return [message.slots[key].value for key in keys]


def check_point(point, found):
    bars = [bar.value for bar in point.chart.bars] if point.chart else []
    for fact in point.facts:
        if fact.code.startswith(("observed.rises", "observed.falls")):
            start, end = values(fact, "start", "end")
            assert start != end and (end > start) == fact.code.startswith("observed.rises")
            assert not bars or {fact.slots["start"], fact.slots["end"]} <= set(bars)
        if fact.code in ("observed.groups", "observed.hump", "observed.dip") and bars:
            assert {fact.slots["figure"], fact.slots["other_figure"]} <= set(bars)
        if fact.code in ("observed.hump", "observed.dip") and bars:
            assert fact.slots["figure"].value == (max if "hump" in fact.code else min)(bar.value for bar in bars)
        if fact.code.startswith("size."):
            assert (".more" in fact.code) == point.facts[0].code.startswith("observed.rises")
    said = {message.code for message in point.qualifiers}
    gap, seen = found.difference, found.unadjusted.estimate
    if said & {"holds.all", "holds.most", "holds.part", "holds.some", "holds.wider"}:
        low, high = sorted((gap.lower / seen, gap.upper / seen))
        assert low > 0 and ("holds.most" not in said or low >= 0.5) and ("holds.part" not in said or high < 1)
    if said & {"holds.chance", "holds.negligible"} and gap:
        assert gap.lower <= 0 <= gap.upper


def check_focus(result, point, found):
    for message in point.qualifiers:
        if message.code.startswith(("focus.gap.higher", "focus.gap.lower")):
            size, near, far = values(message, "size", "near", "far")
            assert found.clear and 0 < near <= size <= far
            if not message.code.endswith(".adjusted") and found.told == "difference":
                first, second = values(point.facts[0], "figure", "other_figure")
                assert size == round(abs(first - second), 12) and (first > second) == ("higher" in message.code)
        if message.code.startswith("focus.gap.either"):
            assert not found.clear and result.page.title.code not in ("title.higher", "title.lower")
    if result.page.title.code == "title.no_difference":
        assert found.difference.lower <= 0 <= found.difference.upper


@settings(max_examples=50)
@given(
    st.integers(0, 10**6),
    st.integers(30, 500),
    st.sampled_from(["quantity", "amount", "binary"]),
    st.sampled_from([{}, {}, {"focus": "side"}, {"focus": "side", "predictors": ("side",)}]),
)
def test_what_is_stated_agrees_with_the_figures_beside_it(planned, seed, rows, kind, options):
    result = planned(table(seed, rows, kind), **options)
    page = result.page
    for point in (point for point in (*page.points, *page.further) if point.name):
        check_point(point, association(result, point.name))
    if page.opening == "focus":
        check_focus(result, page.points[0], association(result, "side"))
    if page.title.code in ("title.rises", "title.falls"):
        assert page.points[0].facts[0].code.startswith(page.title.code.replace("title", "observed"))
    if page.title.code == "title.nothing":
        assert not any(found.p_alone is not None and found.p_alone < 0.005 for found in result.associations)
    for found in result.associations:
        if found.evidence == "none" and found.difference:
            assert found.difference.lower <= 0 <= found.difference.upper
    told = [point.name for point in page.points if point.name and association(result, point.name).clear]
    assert [driver.name for driver in result.drivers][: len(told)] == told

    text = render_text("words/headline.md.j2", result)
    assert text.lower().startswith(answer(result).lower()) and not MACHINERY.search(text) and len(text.split()) <= 230
    phrases = Phrases(Names(result))
    assert all(phrases.text(key.label) for key in page.figures)
