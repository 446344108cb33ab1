import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from reporter import api
from reporter.cli.commands import reporter
from reporter.errors import InputError
from reporter.runs.loading import load_edition
from reporter.runs.predicting import predict_file
from reporter.runs.store import render
from reporter.settings import by_flag, command, non_default, parse


@pytest.fixture
def data(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": rng.normal(10, 2, 60)})
    frame["cost"] = frame["size"] + rng.normal(size=60)
    frame.assign(delay=frame.cost + rng.normal(size=60)).to_csv(tmp_path / "d.csv", index=False)
    return tmp_path / "d.csv"


def test_each_response_has_a_report_and_one_document_has_every_first_page(data):
    out = data.parent / "out"
    words = f"build {data} --response cost --response delay --models linear --format html --jobs 1 --out {out}"
    assert CliRunner().invoke(reporter, words.split(), catch_exceptions=False).exit_code == 0
    results = load_edition(out).results
    assert list(results) == ["cost", "delay"]
    assert all([c.name for c in own.data.columns if c.role == "predictor"] == ["size"] for own in results.values())
    render(out, {"title": "Both"})
    page = (out / "index.html").read_text(encoding="utf-8")
    assert "Both" in page and page.count("Cost rises with size") >= 2 and 'href="delay/report.html"' in page
    with pytest.raises(InputError, match="holds several responses"):
        predict_file(out, str(data), data.parent / "p.csv", None, 1)


def test_several_responses_survive_a_configuration_and_the_command():
    settings = parse({"data": "d.csv", "response": ["a", "b", "a"]})
    assert parse(by_flag(settings.model_dump(exclude_unset=True))).responses == ("a", "b")
    assert command(non_default(settings, str)) == "reporter build d.csv --response a --response b"
    assert parse({"response": ["a"]}) == parse({"response": "a"})


@pytest.mark.parametrize(
    ("responses", "options", "said"),
    [(["cost", "dely"], {}, "no column 'dely'"), (["cost", "delay"], {"by": "size"}, "--by")],
)
def test_what_cannot_be_done_for_all_is_refused(data, responses, options, said):
    with pytest.raises(InputError, match=said):
        api.build(data, responses, out=data.parent / "out", format="html", **options)
