"""Page 1, the brief and the slides in German, French and Spanish."""

import numpy as np
import pandas as pd
import pytest
from pptx import Presentation

from reporter.cli.commands import run
from reporter.render.text.catalogue import SLOT, messages, speaking
from reporter.render.text.document import compose_report
from reporter.render.text.names import Names
from reporter.render.text.phrases import Phrases
from reporter.render.text.plain import as_text
from reporter.results.page import Columns, Message, Quoted
from tests.render import factory

LANGUAGES = ("de", "fr", "es")
# What a row is called is English, or of unknown gender, so a translation has its own word.
NOUNS = {"row", "rows"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_translation_has_every_message_and_slot(language):
    english, own = messages(), messages(language)
    assert sorted(own.keys() ^ english.keys()) == []

    def slots(forms, plural):
        return set(SLOT.findall(forms[-plural]))

    wrong = [
        code
        for code, forms in own.items()
        for plural in (False, True)
        if slots(forms, plural) != slots(english[code], plural) - NOUNS
        or forms[-plural].count("**") != english[code][-plural].count("**")
        or not forms[-plural]
    ]
    assert wrong == []


def test_a_name_is_quoted_as_typed_and_never_taken_for_a_plural():
    phrases = Phrases(Names(factory.result(columns=[factory.column("Ventas"), factory.column("Tage_offen")])))
    slots = {"topic": Columns(names=("Ventas",)), "column": Columns(names=("Tage_offen",))}
    with speaking("de"):
        assert phrases.text(Message(code="title.rises", slots=slots)) == "„Ventas“ steigt mit „Tage offen“"
        assert phrases.text(Message(code="observed.rising", slots={"subject": slots["topic"]})) == "„Ventas“ steigt"
        assert phrases.text(Quoted(text="Clerk or other")) == "Clerk oder Sonstige"


def test_only_page_1_of_a_full_report_is_translated(awkward):
    style = awkward.style.model_copy(update={"language": "de", "notes": {"summary": "A", "data": "B"}})
    document = compose_report(awkward.model_copy(update={"style": style}))
    first, rest = as_text(document).split("\n1 ", 1)
    assert "vorhersagen?" in first and "Anmerkung" in first and "be predicted?" not in first
    assert "Takeaways" in rest and "Analyst’s note" in rest and "Fälle" not in rest
    assert {key.startswith("summary") for key, own in document.figures.items() if own.language == "de"} == {True}


def test_the_command_line_changes_the_language_and_with_it_the_locale(tmp_path):
    plan = np.repeat(["Basis", "Plus"], 600)
    spend = 4000 + 2000 * (plan == "Plus") + np.random.default_rng(0).normal(0, 20, 1200)
    pd.DataFrame({"Tarif": plan, "Umsatz": spend}).to_csv(tmp_path / "t.csv", index=False)
    out = tmp_path / "out"
    flags = ["--response", "Umsatz", "--models", "linear", "--format", "html,pptx", "--audience", "summary"]
    assert not run(["build", str(tmp_path / "t.csv"), *flags, "--jobs", "1", "--language", "de", "--out", str(out)])
    page = (out / "report.html").read_text()
    assert '<html lang="de">' in page and "1.200 Fälle" in page and "<strong>6.000</strong> bei „Plus“" in page
    assert Presentation(out / "report.pptx").slides[1].shapes.title.text == "Nach „Tarif“"
    assert not run(["render", str(out), "--language", "es", "--locale", "es_MX"])
    assert "1,200 casos" in (out / "report.html").read_text()
    assert not run(["render", str(out), "--language", "en"])
    assert "1,200 rows" in (out / "report.html").read_text()
