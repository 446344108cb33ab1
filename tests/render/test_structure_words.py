import pytest

from reporter.analyses.structure.verdicts import set_verdict, shows_skill
from reporter.render.text.plain import render_text
from reporter.results.base import Interval, Note
from reporter.results.comparison import Headline
from reporter.results.model import PlainResult
from reporter.results.structure import (
    Drop,
    PredictorSet,
    SchemeContrast,
    SchemeError,
    Selection,
    SetComparison,
    Step,
    StructureResults,
)
from reporter.results.validation import Validation
from tests.render.factory import make, result

WORDS = "words/structure.md.j2"


def validation(relation="group", **given):
    values = {"scheme": relation, "folds_by": relation, "related_by": relation, "train_rows": 80, "test_rows": 20}
    return make(Validation, **values | {"folds": 5, "columns": ("a",), "units": 25, "test_units": 5} | given)


def contrasted(relation="group", best="forest", flattered=True, random=1.5, after=0.4, skill=0, task="regression"):
    def scores(r2):
        return dict.fromkeys(("rmse", "mae", "r2", "log_loss", "accuracy", "kappa", "auc"), r2)

    contrast = SchemeContrast(
        structured=SchemeError(model=best, error=0.25 if task == "binary" else 2.5, score=0.4),
        random=SchemeError(model="forest", error=random, score=0.9),
        structured_skill=skill,
        shows_skill=shows_skill(skill),
        random_skill=0.9,
        flattered=flattered,
        drops=(Drop(model="boosting", random=scores(0.88), structured=scores(after)),),
    )
    built = result(
        task,
        validation=validation(relation),
        models={best: PlainResult()},
        best_model=best,
        structure=StructureResults(contrast=contrast),
    )
    headline = make(Headline, error=Interval(estimate=0.3 if task == "binary" else 2.75, lower=0, upper=3))
    return built.model_copy(update={"comparison": built.comparison.model_copy(update={"headline": headline})})


def test_under_a_transform_r2_is_quoted_on_one_scale_only():
    plain = contrasted()
    logged = plain.model_copy(update={"response": plain.response.model_copy(update={"transform": "log"})})
    assert "(R² 0.40)" in render_text("sections/structure.md.j2", plain)
    assert "(R² " not in render_text("sections/structure.md.j2", logged)


@pytest.mark.parametrize(("after", "words"), [(0.4, "drops from 0.880 to 0.400"), (0.9, "rises"), (0.88, "stays at")])
def test_the_drop_follows_the_scores(after, words):
    assert words in render_text("sections/structure.md.j2", contrasted(after=after))


@pytest.mark.parametrize(
    ("record", "phrase"),
    [
        (validation("random"), "A random 20 rows (20%)"),
        (validation("random", test_rows=0), "No rows were set aside"),
        (validation("random", repeats=3), "three times over"),
        (validation("random", duplicate_rows=7), "Exact copies (7 rows)"),
        (validation("group"), "five folds of whole groups"),
        (validation("time"), "The latest 20 rows"),
        (validation("spatial", detected=True), "--validation random"),
        (validation("random", scheme="given", test_column="b"), "marked in b"),
        (validation(notes=(Note(code="given_split_shares_units", values={"units": 4}),), test_column="b"), "4 groups"),
        (validation(notes=(Note(code="also_related", columns=("b",), values={"relation": "time"}),)), "by time (b)"),
    ],
)
def test_the_split_is_described_as_it_was_made(record, phrase):
    assert phrase in render_text(WORDS, result(validation=record), "how_split")


@pytest.mark.parametrize(
    ("gap", "words"),
    [
        ((0.2, 0.1, 0.3), "does worse than all three predictors, with 20% higher RMSE"),
        ((-0.2, -0.3, -0.1), "does better than all three predictors, with 20% lower RMSE"),
        ((0.02, -0.1, 0.1), "cannot be told apart from all three predictors"),
    ],
)
def test_the_verdict_on_the_selected_set_follows_its_interval(gap, words):
    def one(name, columns):
        interval = Interval(estimate=gap[0], lower=gap[1], upper=gap[2])
        return PredictorSet(
            name=name,
            columns=columns,
            cv={"rmse": 1, "r2": 0.5},
            test=None,
            gap=interval,
            verdict=set_verdict(interval),
        )

    comparison = SetComparison(
        model="boosting", everything=one("all", ("a", "b", "c")), sets=(one("selected", ("a", "b")),)
    )
    selection = make(
        Selection,
        path=(make(Step, kept=True),),
        selected=("a", "b"),
        comparison=comparison,
        options={"selected": "--predictors a,b"},
    )
    text = render_text("sections/selection.md.j2", result(structure=StructureResults(selection=selection)))
    assert words in text and "two of the three" in text and "--predictors a,b" in text
