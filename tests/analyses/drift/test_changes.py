import numpy as np
import pandas as pd
import pytest

from benchmarks.changes import SCENARIOS, population, simulate
from reporter.analyses.drift.changes import compare_runs
from reporter.analyses.drift.profile import profile
from reporter.analyses.drift.shifts import find_drift
from reporter.settings import Settings
from reporter.tables.read import read_table


def table(frame):
    return read_table(Settings(), frame)


@pytest.fixture
def drift(study_of):
    def find(old, new, **options):
        return find_drift(profile(table(old), study_of(old, **options)), table(new), 3)

    return find


@pytest.fixture
def compare(result_of):
    def find(old, new, **options):
        before, after = (result_of(frame, models=["linear"], **options) for frame in (old, new))
        return compare_runs(before, after, table(new))

    return find


def draw(seed, rows=1000, **options):
    return population(np.random.default_rng(seed), rows, False, **options)


def test_noise_is_rarely_material_and_real_changes_are_reported():
    runs = [simulate(seed, "linear", 600, list(SCENARIOS)) for seed in range(5)]
    reported = {name: sum(counts(run[name]) for run in runs) for name, (_, _, counts) in SCENARIOS.items()}
    assert sum(count for name, count in reported.items() if name.startswith("same")) <= 1
    assert all(count >= 4 for name, count in reported.items() if not name.startswith("same"))


def test_each_kind_of_shift_is_told_in_its_own_terms(drift):
    new = draw(1, shift=1)
    new = new.assign(noise=3 * new.noise, weak=new.weak.where(new.index % 2 == 0), group=new.group.replace("c", "d"))
    found = drift(draw(0), new)
    shifts = {shift.name: shift for shift in found.shifts if shift.name != "y"}
    measures = {name: shift.measure for name, shift in shifts.items()}
    assert measures == {"moving": "mean", "noise": "spread", "weak": "missing", "group": "level"}
    assert shifts["moving"].after == pytest.approx(new.moving.mean())
    assert shifts["weak"].after == pytest.approx(new.weak.isna().mean())
    assert [(c.change, c.levels, c.rows) for c in found.levels if c.material] == [
        ("new", ("d",), (new.group == "d").sum()),
        ("gone", ("c",), (draw(0).group == "c").sum()),
    ]


def test_common_rows_are_counted_in_any_order_and_one_new_level_is_not_material(drift):
    old = draw(0)
    new = pd.concat([old, draw(1, 100).assign(group=lambda f: f.group.mask(f.index < 3, "odd"))]).sample(
        frac=1, random_state=0
    )
    found = drift(old, new)
    assert (found.common, found.shifts) == (1000, [])
    assert [(change.levels, change.material) for change in found.levels] == [(("odd",), False)]
    assert drift(old, pd.concat([old[500:], draw(1, 500)])).common == pytest.approx(500, abs=110)


def test_a_certain_but_tiny_shift_is_not_reported(drift):
    assert drift(draw(0, 20_000), draw(1, 20_000, shift=0.1)).shifts == []


def test_rows_that_are_equal_by_coincidence_do_not_count_as_common(drift):
    def answers(seed):
        return pd.DataFrame(np.random.default_rng(seed).choice(["p", "q"], (150, 3)), columns=["a", "b", "y"])

    assert not any(drift(answers(seed), answers(seed + 50)).shifts for seed in range(8))


def test_groups_and_not_rows_are_the_independent_units(drift):
    def sites(seed):
        random = np.random.default_rng(seed)
        height = np.repeat(random.normal(size=15), 60)
        names = np.repeat([f"s{k}" for k in range(15)], 60)
        return pd.DataFrame(
            {"site": names, "height": height, "x": random.random(900), "y": height + random.normal(size=900)}
        )

    assert not any(drift(sites(seed), sites(seed + 50), group="site").shifts for seed in range(5))


def test_lost_accuracy_drivers_columns_and_rows(compare):
    old, new = draw(0), draw(1, 600)
    new = new.assign(y=new.y - new.strong + 2 * new.noise + np.random.default_rng(2).normal(size=600))
    changes = compare(old, new.drop(columns="skewed"))
    assert changes.material and changes.rows_lost and changes.accuracy.verdict == "worse"
    material = {driver.name: driver.change for driver in changes.drivers if driver.material}
    assert (material["strong"], material["noise"]) == ("left", "entered")
    assert [(column.name, column.change) for column in changes.columns] == [("skewed", "removed")]
    assert [point.rows for point in changes.trend] == [1000, 600]


def test_another_event_is_no_reversal(result_of):
    frame = population(np.random.default_rng(0), 600, True)
    before, after = (result_of(frame, models=["linear"], positive=event) for event in ("yes", "no"))
    changes = compare_runs(before, after, table(frame))
    assert before.drivers[0].direction != after.drivers[0].direction
    assert not changes.material and changes.settings == ("positive",)
