"""Marker values are planted in a table, and every file that is written is searched for them."""

import json
import re
import shutil
import sqlite3
import subprocess
import tarfile
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.cli.commands import run

ROWS = 240
TOP, BOTTOM = 131_873.29, 20_417.61
FORMATS = "html,pdf,qmd,xlsx,pptx" + ",docx" * bool(shutil.which("quarto"))


def staff(seed=0):
    """All text that must not get out holds "zq". Each number has so many digits that it is one row's own."""
    random = np.random.default_rng(seed)
    k, tenure = np.arange(ROWS), random.uniform(1, 30, ROWS).round(6)
    dept = random.choice(["Eng", "Ops", "Sales"], ROWS).astype(object)
    grade = random.choice(["low", "medium", "high"], ROWS).astype(object)
    salary = (40_000 + 1500 * tenure + 9000 * (dept == "Eng") + random.normal(0, 4000, ROWS)).round(2)
    dept[[5, 6, 7]], grade[9], salary[[5, 11]] = ["Azq unit", "Azq unit", "Zzq cell"], "very high", [TOP, BOTTOM]
    return pd.DataFrame(
        {
            "name": [f"Zq Person{i}" for i in k],
            "manager": [f"Maria Zq{chr(97 + i % 12)}" for i in k],
            "contact": [f"zq{i % 20}@example.org" for i in k],
            "account_number": 73_519_246_801 + 1_000_003 * (k % 15),
            "comment": [f"zq spoke about matter {i}" if i % 9 == 0 else "none" for i in k],
            "diagnosis": random.choice(["zq flu", "zq gout"], ROWS),
            "bonus": random.uniform(1000, 9000, ROWS).round(4),
            "dept": dept,
            "grade": grade,
            "site": np.where(k == 3, "Zq outpost", np.where(k % 2, "North", "South")),
            "tenure": tenure,
            "hours": [f"{h:.6f}" if i != 20 else "zq off sick" for i, h in enumerate(random.uniform(20, 45, ROWS))],
            "lon": random.uniform(4, 6, ROWS).round(7),
            "lat": random.uniform(50, 52, ROWS).round(7),
            "salary": salary,
            "left": np.where(k == 30, "zq died", np.where(random.random(ROWS) < tenure / 35, "yes", "no")),
        }
    )


def text_of(path):
    if path.suffix in (".xlsx", ".docx", ".pptx"):
        with zipfile.ZipFile(path) as archive:
            return " ".join(archive.read(name).decode() for name in archive.namelist() if name.endswith(".xml"))
    if path.suffix == ".pdf" and shutil.which("pdftotext"):
        return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout
    if path.suffix in (".pdf", ".png", ".woff2", ".ttf", ".otf"):
        return ""
    text = path.read_text(encoding="utf-8")
    # Fonts, pictures and the outlines of formulas are long runs of arbitrary characters.
    return re.sub(r'base64,[\w+/=]+| d="[^"]*"', "", text)


def own_numbers(frame):
    """Those with seven digits or more, which no rounded figure equals by chance."""
    values = frame.apply(pd.to_numeric, errors="coerce").to_numpy(float).ravel()
    return {value for value in values[~np.isnan(values)].tolist() if float(f"{value:.6g}") != value}


def leaks(folder, frame):
    numbers, found = own_numbers(frame), []
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != "predictions.csv"]
    assert files
    for path in files:
        # A stand-in's random letters can spell the marker.
        text = re.sub(r"\b[A-Z]{3}\d\d\b", "", f"{path.relative_to(folder)} {text_of(path)}")
        written = {float(number.replace(",", "")) for number in re.findall(r"\d+(?:,\d{3})*(?:\.\d+)?", text)}
        quoted = re.findall(r"(?i).{0,30}(?:zq|very high\b(?! )|(?<![\d.])(?:131,?873|20,?41[78])\b).{0,20}", text)
        found += [(path.name, leak) for leak in (*quoted[:3], *sorted(written & numbers)[:3])]
    return sorted(set(found), key=str)


def small_counts(part, least, key=""):
    """Wherever a result counts the rows of a level, a group, a node or a cell, and not mistakes or faults."""
    if isinstance(part, dict):
        rows = part.get("rows")
        counts = part.get("counts", []) if "edges" in part or "all_levels" in part else []
        for count in [*counts, *(rows if isinstance(rows, list) else [rows])]:
            if isinstance(count, int) and 0 < count < least and key not in ("mistakes", "values"):
                yield key, count
        for name, value in part.items():
            yield from small_counts(value, least, name)
    elif isinstance(part, list):
        for item in part:
            yield from small_counts(item, least, key)


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "zq-private").mkdir()
    staff().to_csv(tmp_path / "zq-private" / "staff.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REPORTER_DEBUG", "1")
    return tmp_path


def build(home, flags, data=None):
    data = data or str(home / "zq-private" / "staff.csv")
    assert run(["build", data, "--out", "out", "--jobs", "1", "--repeats", "1", "--folds", "3", *flags]) == 0
    return home / "out"


def test_no_format_holds_a_marker(home):
    flags = (
        f"--response salary --drop diagnosis,bonus,left --coords lon,lat --format {FORMATS} --models linear,lasso,tree"
    )
    out = build(home, [*flags.split(), "--set", "tree.minbucket=1", "--set", "tree.cp=0.002"])
    assert not (found := leaks(out, staff())), "\n".join(map(str, found))
    stored = json.loads((out / "result.json").read_bytes())
    assert list(small_counts(stored, 3)) == []
    assert stored["structure"]["space"]["map"]["rows"] and stored["comparison"]["scatter"]["rows"]
    dropped = next(column for column in stored["data"]["columns"] if column["name"] == "bonus")
    assert (dropped["reason"], dropped["minimum"], dropped["median"], dropped["levels"]) == ("dropped", None, None, [])


def test_the_search_finds_what_preview_prints(result_of, tmp_path):
    result = result_of(staff()[["salary", "tenure", "diagnosis"]], "salary", ("baseline",), preview=True)
    (tmp_path / "result.json").write_text(result.model_dump_json(), encoding="utf-8")
    found = [leak for _, leak in leaks(tmp_path, staff())]
    assert any("zq" in str(leak) for leak in found) and any(isinstance(leak, float) for leak in found)


def test_classes_from_a_query_with_new_rows_and_a_higher_minimum(home):
    with closing(sqlite3.connect(home / "zq-private" / "hr.db")) as database:
        staff().to_sql("staff", database, index=False)
    flags = ["--response", "left", "--drop", "diagnosis", "--models", "linear,tree", "--format", "html", "--min-count"]
    query = "select * from staff where name != 'Zq Person1'"
    new = home / "zq-private" / "new.csv"
    staff(1).drop(columns="left").to_csv(new, index=False)
    out = build(home, [*flags, "12", "--query", query, "--predict", str(new)], f"sqlite:///{home}/zq-private/hr.db")
    assert "Zq Person7" in (out / "predictions.csv").read_text(encoding="utf-8")
    assert not (found := leaks(out, pd.concat([staff(), staff(1)]))), "\n".join(map(str, found))
    stored = json.loads((out / "result.json").read_bytes())
    assert stored["predictions"].pop("flags") and list(small_counts(stored, 12)) == []


def test_history_levels_and_the_index_hold_no_marker(home, monkeypatch):
    monkeypatch.delenv("REPORTER_DEBUG")
    data, other = home / "zq-private" / "staff.csv", home / "zq-private" / "other.csv"
    shutil.copy(data, other)
    shared = 'models = "baseline"\nformat = "html"\npredictors = "dept,hours"\nrepeats = 1\n'
    reports = {data: 'response = "salary"\nby = "site"', other: 'response = "tenure"\ntransform = "log"'}
    entries = (f'[[report]]\ndata = "{path.as_posix()}"\n{shared}{own}\n' for path, own in reports.items())
    Path("reporter.toml").write_text("".join(entries))
    assert run(["refresh"]) == 0
    later = staff(1)
    later.loc[40, "dept"] = "Zq new"
    later.to_csv(data, index=False)
    later.assign(tenure=3 - later.tenure).to_csv(other, index=False)
    assert run(["refresh"]) == 2
    assert list(Path("reports").glob("*/history/*")) and "failed" in Path("reports/index.html").read_text("utf-8")
    assert not (found := leaks(home / "reports", pd.concat([staff(), later]))), "\n".join(map(str, found))


def visits():
    """Staff seen again and again, with what other kinds of response and of study need."""
    random, frame = np.random.default_rng(2), staff()[["dept", "grade", "tenure", "salary", "manager"]]
    k, days = np.arange(ROWS), random.uniform(50, 900, ROWS).round(5)
    return frame.assign(
        week=pd.Timestamp("2023-01-02") + pd.to_timedelta(7 * (k // 12), "D"),
        day=pd.Timestamp("2023-01-02") + pd.to_timedelta(k, "D"),
        moment=(1000 + k + random.random(ROWS)).round(5),
        days_at_risk=days,
        injuries=random.poisson(days * frame.tenure / 3000),
        months=random.exponential(300 / frame.tenure).round(6),
        quit=random.random(ROWS) < 0.6,
    )


@pytest.mark.parametrize(
    ("response", "columns", "options"),
    [
        ("salary", ["manager"], {"group": "manager", "focus": "dept"}),
        ("salary", ["manager", "week"], {"time": "week", "horizon": 2}),
        ("salary", ["moment"], {"time": "moment", "where": ["dept!=Zzq cell"]}),
        ("salary", [], {"models": ("workshop",), "parameters": {"forest.trees": 10, "bagging.trees": 10}}),
        ("injuries", ["days_at_risk"], {"exposure": "days_at_risk"}),
        ("months", ["quit"], {"event": "quit", "focus": "dept"}),
        ("grade", ["salary"], {}),
        ("salary", ["day"], {"time": "day", "horizon": 7}),
        ("salary", [], {"focus": "tenure", "min_count": 10}),
    ],
)
def test_no_kind_of_study_stores_a_marker(result_of, tmp_path, response, columns, options):
    frame = visits()[list(dict.fromkeys([response, "dept", "grade", "tenure", *columns]))]
    result = result_of(frame, response, **{"models": ("linear",), "repeats": 1, "folds": 3} | options)
    (tmp_path / "result.json").write_text(result.model_dump_json(), encoding="utf-8")
    assert not (found := leaks(tmp_path, frame)), "\n".join(map(str, found))
    assert list(small_counts(json.loads(result.model_dump_json()), result.data.min_count)) == []


ENGLISH = "Colm Tyrone Bronwyn Keisha Hamish Imogen Darnell Siobhan"
GERMAN = "Wolfgang Ute Elke Jürgen Dieter Sabine Uwe Heike"
FRENCH = "Benoît Maëlle Thierry Océane Gaspard Léonie Armand Solène"
SPANISH = "Íñigo Rocío Joaquín Pilar Amparo Gonzalo Nuria Ramón"


def named(given):
    return [f"{name} Zq{chr(97 + k)}son" for k, name in enumerate(given.split())]


PEOPLE = {
    **dict.fromkeys(["cashier", "salesman", "assigned_to"], named(ENGLISH)),
    **dict.fromkeys(["Mitarbeiter", "Verkäuferin", "Sachbearbeiter"], named(GERMAN)),
    **dict.fromkeys(["vendeur", "caissière", "médecin"], named(FRENCH)),
    **dict.fromkeys(["empleado", "cajero", "vendedora"], named(SPANISH)),
    "ni_number": [f"ZQ {12 + k} 34 {56 + 3 * k} C" for k in range(8)],
    "DNI": [f"{73_519_246 + 1_000_003 * k}{'ZQRTWAGM'[k]}" for k in range(8)],
    "national_id": [735_192_468 + 10_000_019 * k for k in range(8)],
    "Personalnummer": [7_351_924 + 100_003 * k for k in range(8)],
}


@pytest.mark.parametrize("column", PEOPLE)
def test_a_person_is_the_finding_and_is_never_named(result_of, column):
    random, people = np.random.default_rng(0), PEOPLE[column]
    who = random.integers(len(people), size=ROWS)
    frame = pd.DataFrame({column: np.array(people)[who], "shift": random.choice(["am", "pm"], ROWS)})
    frame["shortfall"] = (5 + 30 * (who == 3) + random.normal(0, 4, ROWS)).round(2)
    analysis = reporter.Analysis(result_of(frame, "shortfall", ("linear",), repeats=1, folds=3))
    written = f"{analysis.result.model_dump_json()} {analysis.headline}"
    assert [person for person in people if str(person) in written] == []
    assert analysis.drivers[0].name == column
    assert re.search(r"(Person|ID) [A-Z]{3}\d\d", analysis.headline)


def test_pooled_levels_keep_their_rows_and_new_rows_find_them(study_of):
    study = study_of(staff()[["dept", "tenure", "salary"]], "salary")
    dept = study.table.column("dept")
    assert dept.levels == study.sample.variables[0].levels == ("Eng", "Ops", "Sales", "(other)")
    assert (study.sample.x[5:8, 0] == 3).all() and dept.aliases["Zzq cell"] == "(other)"


def test_a_released_result_is_saved_again_without_its_rows(tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "runs" / "fixtures" / "schema-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    path = tmp_path / "reports" / "orders-cost" / "result.json"
    before, result = json.loads(path.read_bytes()), reporter.load(path).save(tmp_path / "again").result
    saved = json.loads(result.model_dump_json(exclude={"predictions"}))
    numbers = set(map(float, re.findall(r"\d+\.\d+", json.dumps(saved))))
    own = {*before["structure"]["space"]["map"]["residual"], *before["comparison"]["scatter"]["predicted"]}
    assert len(own) > 50 and not own & numbers
    assert before["overview"]["preview"] and saved["overview"]["preview"] is None
    assert result.structure.space.map.total == len(before["structure"]["space"]["map"]["x"])
    assert list(small_counts(saved, 3)) == []
