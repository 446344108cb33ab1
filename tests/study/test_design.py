from itertools import product

import numpy as np
import pandas as pd
import pytest


def layout(seed=0, **factors):
    frame = pd.DataFrame(product(*factors.values()), columns=list(factors))
    return frame.assign(y=np.random.default_rng(seed).normal(size=len(frame)))


def shared_noise(frame, columns, size):
    codes = frame.groupby(columns).ngroup()
    return frame.assign(y=frame.y + np.random.default_rng(1).normal(0, size, codes.max() + 1)[codes])


def strata(study):
    return [(stratum.columns, stratum.count) for stratum in study.design.strata]


def kinds(study):
    return {variable.name: variable.kind for variable in study.sample.variables}


@pytest.mark.parametrize(
    ("name", "labels"), [("tank", range(1, 7)), ("Becken", range(1, 7)), ("vat", [f"V{k}" for k in range(6)])]
)
def test_a_treatment_given_by_tank_has_six_units(study_of, name, labels):
    frame = layout(**{name: labels}, fish=range(30)).drop(columns="fish")
    frame = frame.assign(diet=np.where(frame.index < 90, "plain", "rich"), age=np.random.default_rng(1).random(180))
    study = study_of(frame)
    assert strata(study) == [((name,), 6)] and study.design.labels == {name}
    assert study.design.level("diet").count == 6 and study.design.level("age") is None
    assert (study.plan.record.scheme, list(kinds(study))) == ("group", ["diet", "age"])


def test_numbered_blocks_get_no_slope_except_in_the_workshop_preset(study_of):
    frame = layout(block=range(1, 7), variety="abcd")
    study = study_of(frame)
    assert strata(study) == [(("block",), 6)] and study.design.level("variety") is None
    assert kinds(study) == {"block": "categorical", "variety": "categorical"}
    assert kinds(study_of(frame, models=("workshop",)))["block"] == "numeric"


def test_pairs_are_a_stratum_though_their_id_is_no_predictor(study_of):
    study = study_of(layout(drug=["old", "new"], ID=range(1, 11)))
    assert strata(study) == [(("ID",), 10)] and list(kinds(study)) == ["drug"]


@pytest.mark.parametrize("shuffled", [False, True])
def test_whole_plots_are_found(study_of, shuffled):
    frame = shared_noise(layout(B=["I", "II", "III", "IV", "V", "VI"], V="abc", N="wxyz"), ["B", "V"], 1.5)
    study = study_of(frame.sample(frac=1, random_state=0) if shuffled else frame)
    assert strata(study) == [(("B",), 6), (("B", "V"), 18)]
    assert [study.design.level(name) for name in "BVN"] == [None, study.design.strata[1], None]


def test_tanks_numbered_afresh_in_each_treatment_are_told_apart(study_of):
    frame = shared_noise(layout(diet=["plain", "rich"], tank=[1, 2, 3], fish=range(20)), ["diet", "tank"], 2)
    assert study_of(frame.drop(columns="fish")).design.level("diet").count == 6


def test_counts_subjects_and_nested_categories_are_not_units(study_of):
    rng = np.random.default_rng(0)
    role = rng.choice(["clerk", "buyer", "driver", "packer", "coder", "tester"], 300)
    frame = pd.DataFrame(
        {
            "blk": rng.poisson(1.2, 300),
            "subject": rng.choice(["Maths", "History", "French", "Biology"], 300),
            "role": role,
            "department": np.where(np.isin(role, ["coder", "tester"]), "software", "stores"),
            "y": rng.normal(size=300),
        }
    )
    study = study_of(frame)
    assert not strata(study) and kinds(study)["blk"] == "numeric"
