"""Stand-in labels and their key, conditions on a person, and the minimum count as a count of people."""

import hashlib
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reporter
from reporter.cli.commands import run
from reporter.study.disclosure.stand_ins import _codes

GIVEN = ["Ann", "Ben", "Carl", "Diana", "Emma", "Frank", "Grace", "Henry", "Irene"]
NAMES = [f"{given} Zq{chr(97 + k)}" for k, given in enumerate(GIVEN)]
QUICK = {"models": ["linear"], "jobs": 1, "repeats": 1, "folds": 3}


def tills(names=NAMES[:8], seed=0):
    """Diana's till is short."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"cashier": np.repeat(names, 30), "shift": random.choice(["am", "pm"], 30 * len(names))})
    return frame.assign(short=(30 * (frame.cashier == NAMES[3]) + random.normal(5, 4, len(frame))).round(2))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("tiny").mkdir()
    Path("tiny/report.md.j2").write_text(
        '{% include "sections/summary.md.j2" %}\n\n{% include "sections/data.md.j2" %}'
    )
    tills().to_csv("tills.csv", index=False)


def build(**options):
    return reporter.build("tills.csv", "short", out="out", format="html", template="tiny", **QUICK, **options).result


def key(capsys, *flags):
    capsys.readouterr()
    assert run(["inspect", "tills.csv", "--response", "short", *flags]) == 0
    return dict(re.findall(r"(Person \w+)  (.+)", capsys.readouterr().out))


def worst(result):
    return max(result.associations[0].groups, key=lambda group: group.observed).level


def stored():
    return " ".join(path.read_text("utf-8") for path in Path("out").glob("re*") if path.is_file())


def test_labels_keep_their_owners_whoever_refreshes_and_inspect_has_the_key(monkeypatch, capsys):
    label = worst(build())
    assert key(capsys)[label] == NAMES[3]
    monkeypatch.setenv("REPORTER_KEY", "a colleague's")
    tills(NAMES[:0:-1], 1).to_csv("tills.csv", index=False)
    assert run(["render", "out", "--title", "Tills", "--jobs", "1"]) == 0
    assert worst(build()) == label
    assert key(capsys, "--out", "out")[label] == NAMES[3] and label not in key(capsys)
    assert not any(name in stored() for name in NAMES)


def test_the_key_changes_the_labels_and_no_number_and_their_order_is_not_the_names(monkeypatch, capsys):
    first = reporter.analyze("tills.csv", "short", **QUICK).result
    listed = [key(capsys)[label] for label in first.data.columns[0].levels]
    assert sorted(listed) == NAMES[:8] != listed
    monkeypatch.delenv("REPORTER_KEY")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path("config").absolute()))
    second, third = (reporter.analyze("tills.csv", "short", **QUICK).result for _ in range(2))
    assert worst(first) != worst(second) == worst(third)
    assert first.models["linear"].metrics == second.models["linear"].metrics


def test_no_two_people_share_a_label():
    assert len(set(_codes([f"Ann {k}" for k in range(5000)], "key").values())) == 5000


def test_names_that_an_earlier_run_showed_are_not_repeated_as_changes():
    assert worst(build(role={"cashier": "plain"})) == NAMES[3]
    # As a release that did not know the column for people stored it.
    result = json.loads(Path("out/result.json").read_bytes())
    listed = {"name": "cashier", "missing": 0, "levels": NAMES[:8], "counts": [30] * 8}
    result["profile"]["columns"].insert(0, listed)
    Path("out/result.json").write_text(json.dumps(result))
    tills(NAMES[1:], 1).to_csv("tills.csv", index=False)
    with pytest.warns(UserWarning, match="was changed"):
        assert build().changes
    assert not any(
        name in Path("out", file).read_text("utf-8") for name in NAMES for file in ("result.json", "report.html")
    )


def test_predictions_follow_the_person_and_have_their_own_name():
    new = pd.DataFrame({"cashier": [NAMES[3], NAMES[0], NAMES[8]], "shift": "am"})
    build(save_model=True)
    found = reporter.load("out").predict(new)
    assert found.cashier.tolist() == new.cashier.tolist()
    assert found.prediction[:2].tolist() == pytest.approx([35, 5], abs=3)
    assert found.unseen_level.tolist() == [False, False, True]


@pytest.mark.parametrize("condition", [f"={NAMES[3]}", f"={NAMES[3]},{NAMES[4]}", f"!={NAMES[3]}"])
@pytest.mark.parametrize("column", ["cashier", "v1"])
def test_a_condition_on_a_person_has_no_name_and_no_plain_digest(column, condition):
    tills().rename(columns={"cashier": column}).to_csv("tills.csv", index=False)
    result = reporter.analyze("tills.csv", "short", where=[column + condition], **QUICK).result
    assert not any(name in result.model_dump_json() for name in NAMES)
    (mask,) = result.provenance.settings["where"]
    assert mask.partition("VALUE-")[2][:4] not in ("", hashlib.sha256(f"{column}{condition}".encode()).hexdigest()[:4])


def test_an_old_plain_digest_is_not_written_again():
    result = reporter.analyze("tills.csv", "short", **QUICK).result
    old = result.provenance.model_copy(update={"settings": {"where": ["cashier=VALUE-1a2b"], "query": "SQL-3c4d"}})
    saved = reporter.Analysis(result.model_copy(update={"provenance": old})).save("out").result
    assert saved.provenance.settings == {"where": ["cashier=VALUE"], "query": "SQL"}


def staff(top, months=1):
    """One chief, who earns `top`, among 59 others."""
    random = np.random.default_rng(0)
    role = np.array(["Chief", *random.choice(["Analyst", "Clerk", "Engineer"], 59)])
    pay = np.where(role == "Chief", top, (3000 + 1000 * (role == "Engineer") + random.normal(0, 300, 60)).round())
    frame = pd.DataFrame({"employee_id": 4100 + np.arange(60), "role": role, "pay": pay})
    return frame.loc[frame.index.repeat(months)].assign(hours=random.normal(160, 9, 60 * months).round(1))


@pytest.mark.parametrize("months", [1, 6])
@pytest.mark.parametrize("top", [3811, 9811])
def test_one_persons_pay_is_neither_a_level_nor_the_total_less_the_levels(top, months):
    result = reporter.analyze(staff(top, months), "pay", **QUICK).result
    role, text = result.associations[0], result.model_dump_json()
    assert (role.name, role.clear) == ("role", True)
    assert "Chief" not in text and not re.search(rf"(?<![\d.]){top}\.0(?!\d)", text)
    assert sum(group.rows for group in role.profile) == result.data.rows_used
    assert min(group.rows for group in role.profile) >= 3 * months
    assert next(own.mean for own in result.profile.columns if own.name == "pay") == pytest.approx(result.response.mean)


def test_a_rare_step_of_a_scale_joins_its_neighbour(study_of):
    grades = pd.Categorical(["low"] * 30 + ["medium"] * 29 + ["high"], ["low", "medium", "high"], ordered=True)
    study = study_of(staff(3811).drop(columns="role").assign(grade=grades), "pay")
    assert study.table.column("grade").levels == ("low", "medium or other")


def test_titles_that_are_one_person_each_get_stand_ins():
    frame = staff(3811, 6)
    frame["role"] = [f"Zq officer {chr(65 + k // 6 % 26)}{'xyz'[k // 156]}" if k < 240 else "Clerk" for k in range(360)]
    assert "Zq officer" not in reporter.analyze(frame, "pay", **QUICK).result.model_dump_json()


def test_a_few_of_the_people_are_still_people():
    frame = tills().rename(columns={"cashier": "v1"})
    frame.assign(shop=np.repeat(list("ABCD"), 60)).to_csv("tills.csv", index=False)
    levels = reporter.build(
        "tills.csv", "short", by="shop", out="shops", format="html", template="tiny", **QUICK
    ).levels
    frame.to_csv("tills.csv", index=False)
    label = worst(build())
    frame[60:120].to_csv("tills.csv", index=False)
    later = build()
    assert worst(later) == worst(levels["b"]) == label
    assert not any(name in result.model_dump_json() for name in NAMES for result in (later, *levels.values()))


def test_a_column_that_only_sets_one_person_apart_gives_nothing_away():
    frame = staff(3811, 6)
    result = reporter.analyze(
        frame.assign(role=np.where(frame.role == "Chief", "Chief", "Staff")), "pay", **QUICK
    ).result
    assert "Chief" not in result.model_dump_json() and "3811.0" not in result.model_dump_json()


def test_a_forecast_of_each_person_has_names_only_in_its_predictions():
    frame = tills().assign(month=np.tile(pd.date_range("2022-01-01", periods=30, freq="MS"), 8)).drop(columns="shift")
    analysis = reporter.analyze(frame, "short", time="month", horizon=1, save_model=True, **QUICK)
    assert not any(name in analysis.result.model_dump_json() for name in NAMES)
    for found in (analysis.predictions, analysis.predict(analysis.predictions[["cashier", "month"]])):
        assert sorted(found.cashier) == NAMES[:8]
        assert found.cashier[found.prediction.idxmax()] == NAMES[3]
