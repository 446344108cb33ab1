"""Numbers, dates and money by locale, and a dictionary applied after the fit."""

import datetime as dt
import re

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.cli.commands import run
from reporter.errors import InputError
from reporter.render.figures.drawing import FigureRenderer
from reporter.render.text import locales, numbers
from reporter.render.text.document import compose_report
from reporter.render.text.labels import label
from reporter.render.text.names import Names
from reporter.render.text.plain import as_text
from tests.render import factory


@pytest.mark.parametrize(
    ("locale", "expected"),
    [
        (None, "−1,234,567.50 | 3.4% | 2500.5 | 4 March 2025 | 12,000 others | −€3,990"),
        ("en_US", "−1,234,567.50 | 3.4% | 2500.5 | March 4, 2025 | 12,000 others | −€3,990"),
        ("en_IN", "−12,34,567.50 | 3.4% | 2500.5 | 4 March 2025 | 12,000 others | −€3,990"),
        ("de_DE", "−1.234.567,50 | 3,4 % | 2500,5 | 4. März 2025 | 12.000 others | −3.990 €"),
        ("fr_FR", "−1 234 567,50 | 3,4 % | 2500,5 | 4 mars 2025 | 12 000 others | −3 990 €"),
    ],
)
def test_each_kind_of_figure_follows_the_locale(locale, expected):
    names = Names(factory.result(columns=[factory.column("a", unit="€")]))
    with locales.using(locale):
        texts = [numbers.fixed(-1234567.5), numbers.percent(0.034), numbers.exact(np.float64(2500.5))]
        texts += [numbers.date(dt.date(2025, 3, 4)), label("text.others", count=12000), names.amount(-3990.0, "a")]
    assert " | ".join(texts).replace("\u00a0", " ") == expected


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("£", "£3,990"), ("US$", "US$3,990"), ("£m", "£3,990m"), ("€/hour", "€3,990/hour"), ("EUR", "3,990\u00a0EUR")],
)
def test_a_currency_sign_comes_first(unit, expected):
    assert Names(factory.result(columns=[factory.column("a", unit=unit)])).amount(3990.0, "a") == expected


@pytest.fixture(scope="module")
def analysis():
    random = np.random.default_rng(0)
    size, plan = random.random(300), random.choice(["a", "b"], 300)
    price = 0.5 * size + 0.2 * (plan == "b") + random.normal(0, 0.05, 300)
    frame = pd.DataFrame({"customer_id": random.permutation(300), "size": size, "plan": plan, "price": price})
    return reporter.analyze(frame, "price", models="linear", jobs=1)


def test_an_identifier_says_what_a_row_is(analysis):
    assert analysis.data.row_noun_plural == "customers"


def test_a_stored_locale_reaches_text_tables_and_figures(analysis, tmp_path):
    analysis.save(tmp_path)
    assert run(["render", str(tmp_path), "--locale", "de-DE", "--format", "xlsx", "--jobs", "1"]) == 0
    document = compose_report(reporter.load(tmp_path).result)
    prose = as_text(document).partition("\nA Appendix")[0]
    assert re.search(r"\b0,\d\d", prose) and not re.findall(r".{20}\b0\.\d.{9}", prose)
    ticks = [text.get_text() for text in FigureRenderer(document).figure("summary").axes[0].texts]
    assert any("0," in text for text in ticks) and not any("." in text for text in ticks)
    with pytest.raises(InputError, match="not a known locale"):
        analysis.render(tmp_path, locale="elvish")


def test_a_dictionary_needs_no_refit_but_for_its_levels(analysis, tmp_path, capsys):
    words, folder = tmp_path / "words.toml", tmp_path / "report"
    words.write_text('row = "flat"\n[price]\nlabel = "rent"\nunit = "£"\n', encoding="utf-8")
    analysis.save(folder)
    assert run(["render", str(folder), "--dictionary", str(words), "--format", "xlsx", "--jobs", "1"]) == 0
    printed, stored = capsys.readouterr(), reporter.load(folder)
    assert "Average rent" in printed.out and "£0." in printed.out and "flats" in printed.out and not printed.err
    assert "Average rent" in stored.headline and stored.models == analysis.models

    words.write_text('[plan]\nlabel = "tariff"\nlevels = { a = "basic" }\n', encoding="utf-8")
    with pytest.warns(UserWarning, match="'plan' need a new"):
        assert Names(analysis.render(folder, "xlsx", dictionary=words).result).label("plan") == "tariff"
    words.write_text('[prise]\nlabel = "rent"\n', encoding="utf-8")
    with pytest.raises(InputError, match="Did you mean 'price'"):
        analysis.render(folder, "xlsx", dictionary=words)


def test_swiss_groups_of_digits_all_keep_their_mark():
    with locales.using("de_CH"):
        assert re.fullmatch(r"1['’]234['’]567['’]890\.5", locales.digits(1234567890.5, 1))
