"""New rows that spell their values in another way are read as the training rows were."""

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import reporter
from reporter.analyses.prediction.layout import Layout, StoredColumn
from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables.read import read_table

POINTS = list(range(2, 41))
SIGNED, FRACTIONS = [f"{p}%" for p in POINTS], [p / 100 for p in POINTS]


class Shown(list):
    """Cells that a workbook formats as percentages."""


def saved(path, cells):
    if not isinstance(cells, Shown):
        pd.DataFrame({"id": range(len(cells)), "v": cells}).to_csv(path := path.with_suffix(".csv"), index=False)
        return str(path)
    with xlsxwriter.Workbook(path := path.with_suffix(".xlsx")) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 1, ["id", *range(len(cells))])
        sheet.write(0, 2, "v")
        sheet.write_column(1, 2, cells, book.add_format({"num_format": "0.0%"}))
    return str(path)


@pytest.fixture
def read(tmp_path):
    def read(training, new):
        column = read_table(Reading(data=saved(tmp_path / "old", training))).column("v")
        layout = Layout(columns=[StoredColumn.of(column)], withheld=(), format="csv", notes=(), reading={})
        found = Layout.model_validate_json(layout.model_dump_json()).read(saved(tmp_path / "new", new)).column("v")
        return [found.levels[code] for code in found.values] if found.levels else found.values.tolist()

    return read


@pytest.mark.parametrize(
    ("training", "scale"), [(SIGNED, 1), (POINTS, 1), (FRACTIONS, 100), (Shown(FRACTIONS), 100)], ids=str
)
@pytest.mark.parametrize("new", [["20%", "7%"], ["20 %", "7.0%"], Shown([0.2, 0.07]), Shown([0.2, "7%"])], ids=str)
def test_a_stated_percentage_comes_on_the_training_scale(read, training, scale, new):
    assert read(training, new) == [20 / scale, 7 / scale]


@pytest.mark.parametrize(("training", "scale"), [(SIGNED, 1), (Shown(FRACTIONS), 100)])
@pytest.mark.parametrize("new", [[20, 7], [0.2, 0.07], ["20%", 7], ["20%", 0.07]], ids=str)
def test_bare_numbers_among_percentages_do_too(read, training, scale, new):
    assert read(training, new) == [20 / scale, 7 / scale]


def test_small_percentages_stay_small_and_a_doubt_is_refused(read):
    assert read([f"{p / 20}%" for p in POINTS], [0.2, 0.7]) == [0.2, 0.7]
    assert read(POINTS, [0.2, 0.07]) == [0.2, 0.07]
    with pytest.raises(InputError, match="with a % sign"):
        read([*SIGNED, "0.2%", "0.3%"], [0.2])


@pytest.mark.parametrize("pair", [("TRUE", "FALSE"), ("Yes", "No"), ("Y", "N"), (1, 0), ("ja", "nein")], ids=str)
@pytest.mark.parametrize("new", [["Y", "N"], ["true", "false"], [1, 0], ["oui", "non"], ["T", "f"]], ids=str)
def test_yes_and_no_in_any_spelling(read, pair, new):
    assert read(pair * 10, new) == list(pair)


def test_letters_that_are_no_answers_stay_apart(read):
    assert read(["M", "F"] * 10, ["no", "0"]) == ["no", "0"]
    assert read(["N", "S"] * 10, ["false", "N"]) == ["false", "N"]


def test_a_unit_may_be_left_off(read):
    assert read([f"{p} kg" for p in POINTS], ["20 kg", "7", "8"]) == [20, 7, 8]


def test_the_reference_files(shared):
    folder = shared / "cases/layouts"
    analysis = reporter.analyze(folder / "train.csv", "spend", models=["linear"], save_model=True, jobs=1)
    cells, mixed, letters = (
        analysis.predict(folder / name) for name in ("new_percent_cells.xlsx", "new_percent_mixed.csv", "new_y_n.csv")
    )
    np.testing.assert_allclose(cells.prediction, [190, 210, 170, 220], atol=2)
    np.testing.assert_allclose(letters.prediction, [192, 142], atol=2)
    assert mixed.prediction[1] == mixed.prediction[3]
    assert not (cells.outside_range.any() or mixed.filled.any() or letters.unseen_level.any())
