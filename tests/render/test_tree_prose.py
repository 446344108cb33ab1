import itertools

import pytest

from reporter.models.verdicts import with_verdicts
from reporter.render import fonts
from reporter.render.figures import tree_diagram
from reporter.render.figures.canvas import Canvas, themed
from reporter.render.text import conditions
from reporter.render.text.names import Names
from reporter.render.text.plain import render_text
from reporter.results import trees
from reporter.results.comparison import Comparison, Standing
from reporter.results.model import PlainResult, Scores
from reporter.results.trees import Condition, CpRow, Share, TreeNode
from tests.render.factory import column, make, result

COLUMNS = (column("a", unit="kg"), column("b"), column("when", "date"))
BOOSTING = {"rounds": 40, "eta": 0.04, "depth": 3, "subsample": 0.8, "colsample": 0.5, "by_split": True}


def text(key, m, task="regression", beats=True, template=None, **others):
    ranking = tuple(make(Standing, model=name, beats_baseline=beats) for name in (key, *others))
    comparison = make(Comparison, metric="rmse" if task == "regression" else "log_loss", ranking=ranking, simplest=key)
    absent = {name: PlainResult(status="skipped") for name in ("baseline", "forest")}
    models = with_verdicts(absent | {key: m, **others}, comparison.metric)
    whole = result(task, COLUMNS, models=models, comparison=comparison, best_model=key)
    return render_text(template or f"models/{key}.md.j2", whole, key=key, m=whole.models[key]).replace("\u00a0", " ")


def split(rows, variable, cut, values):
    steps = Condition(variable=variable, upper=cut), Condition(variable=variable, lower=cut)
    fields = [{"shares": value} if isinstance(value, tuple) else {"mean": value} for value in values]
    return [TreeNode(rows=n, step=s, conditions=(s,), **f) for n, s, f in zip(rows, steps, fields, strict=True)]


def a_tree(values=(2.0, 7.0), xerrors=(1.0, 0.5), **given):
    root = TreeNode(rows=80, mean=5, children=(1, 2), leaves=2)
    return trees.TreeResult(
        parameters={"cp": 0.01, "maxdepth": 6, "minbucket": 7, "split": "gini"},
        nodes=(root, *split((30, 50), "a", 4.5, values)),
        cp_table=tuple(make(CpRow, nsplit=k, xerror=error) for k, error in enumerate(xerrors)),
        variables=("a",),
        **({"lowest": 1, "simplest": 1} | given),
    )


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"variable": "a", "upper": 4.5678, "digits": 3}, "is under 4.57 kg"),
        ({"variable": "b", "lower": -2, "upper": 3}, "is from −2 to under 3"),
        ({"variable": "when", "upper": 20_000}, "is before 4 October 2024"),
        ({"variable": "when", "lower": 20_000}, "is on or after 4 October 2024"),
        ({"variable": "b", "levels": ("p", "q"), "other_levels": ("r",)}, "is p or q"),
        ({"variable": "b", "levels": tuple("pqrs"), "other_levels": ("t", "u")}, "is not t or u"),
        ({"variable": "b", "levels": ("S", "M", "L"), "ordered": True}, "is S to L"),
        ({"variable": "b", "levels": tuple("abcdefgh")}, "is a, b, c, d, e or 3 others"),
    ],
)
def test_conditions_read_in_real_units(given, words):
    assert conditions.predicate(Names(result(columns=COLUMNS)), Condition(**given)).replace("\u00a0", " ") == words


def test_the_first_split_is_narrated_from_its_nodes():
    said = text("tree", a_tree())
    assert "whether a is under 4.5 kg. Among the 30 rows where it is, the average is 2.00; among the other 50" in said
    assert "is 9.00; among the other 50, the average is 1.00" in text("tree", a_tree((9.0, 1.0)))
    assert "10% are in class yes; among the other 50, 70%" in text("tree", a_tree(((0.9, 0.1), (0.3, 0.7))), "binary")


def test_a_class_that_no_leaf_predicts_is_named():
    assert "No leaf predicts mid." in text("tree", a_tree(((0.8, 0.1, 0.1), (0.1, 0.2, 0.7))), "multiclass")


def test_the_verdict_on_size_follows_the_complexity_table():
    assert "lowest with 2 leaves, the largest size tried, at 50%" in text("tree", a_tree())
    assert "no size of tree has less error" in text("tree", a_tree(xerrors=(1.0, 1.2), lowest=0, simplest=0))
    assert "Making no split is within one standard error" in text("tree", a_tree(xerrors=(1.0, 0.98), simplest=0))


def test_a_model_without_skill_warns_that_its_pattern_may_be_chance():
    assert "may be chance" in text("tree", a_tree(), beats=False)
    assert "may be chance" not in text("tree", a_tree())


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [(0.9, 0.8, "top of the tree is firm"), (0.9, 0.4, "those below it could"), (0.5, 0.9, "Even the first split")],
)
def test_stability_follows_the_resamples(first, second, words):
    curve = trees.ErrorCurve(settings=(0, 1, 2), train=(3, 2, 1), held_out=(3, 2, 2.5), spread=(0, 0, 0), best=1)
    survival = [trees.SplitSurvival(variable=v, depth=d, share=s) for v, d, s in (("a", 1, first), ("b", 2, second))]
    studies = make(trees.TreeStudies, rows=80, by_depth=curve, by_cp=curve, survival=survival)
    said = text("tree", a_tree(studies=studies))
    assert words in said
    assert "best depth is 1, with an RMSE of 2.00; deeper trees fit their training rows better" in said


@pytest.mark.parametrize(("error", "words"), [(0.8, "20% less"), (1.1, "10% more"), (1.0, "about the same")])
def test_bagging_is_set_against_the_single_tree(error, words):
    given = {"parameters": {"trees": 50, "cp": 0.01}, "first_splits": (Share(variable="b", share=1),)}
    bagged = trees.BaggingResult(metrics=Scores(cv={"rmse": error}), **given)
    said = text("bagging", bagged, tree=a_tree(metrics=Scores(cv={"rmse": 1.0})))
    assert f"Every tree splits first on b. Averaged, they have {words}" in said


def a_forest(*ranked, **given):
    importance = [make(trees.ForestImportance, variable=name, purity=purity) for name, purity in ranked]
    return trees.ForestResult(parameters={"trees": 300, "mtry": 1}, oob_error=0.25, importance=importance, **given)


def test_the_forest_names_its_leaders_and_its_sampling():
    said = text("forest", a_forest(("b", 1), ("a", 2), explained=0.4, rows_per_tree=60))
    assert "when b is shuffled, followed by a. A second measure, node purity, puts a first, but" in said
    assert "40.0% of the variance" in said
    assert "each tree drew 60 of the 80" in said
    assert "none of the variance" in text("forest", a_forest(("b", 1), explained=-0.1))
    assert "25.0% misclassified" in text("forest", a_forest(("b", 1)), "binary")


def a_booster(*ranked, log_scale=False, **given):
    importance = [Share(variable=name, share=share) for name, share in ranked]
    return trees.BoostingResult(parameters=BOOSTING | {"log_scale": log_scale}, importance=importance, **given)


def test_boosting_says_how_it_was_set_and_what_gains_most():
    fixed = text("boosting", a_booster(("b", 0.7), ("a", 0.3)))
    assert "not tuned" in fixed
    assert "come from b (70%) and a (30%)" in fixed
    trials = (make(trees.Trial, settings=BOOSTING | {"log_scale": True}),)
    tuned = text("boosting", a_booster(log_scale=True, trials=trials, tuning_rows=50, capped=True))
    assert "rounds stop short" in tuned
    assert "a sample of 50" in tuned
    assert "multiply rather than add" in tuned


@pytest.mark.parametrize(
    ("first", "second", "words"),
    [("a", "b", "Both rely most on a."), ("b", "a", "the forest relies most on a, and boosting on b.")],
)
def test_the_ensembles_agree_or_disagree(first, second, words):
    boosted, template = a_booster((first, 0.7), (second, 0.3)), "sections/ensemble_importance.md.j2"
    assert words in text("forest", a_forest(("a", 2), ("b", 1)), template=template, boosting=boosted)


@pytest.mark.parametrize(
    ("error", "words"), [(0.9, "is 10% lower than"), (1.1, "the kernel smoother alone does better")]
)
def test_the_blend_is_set_against_its_best_member(error, words):
    members = [
        make(trees.BlendMember, model=m, weight=w, error=e) for m, w, e in (("forest", 0.6, 2), ("smoother", 0.4, 1))
    ]
    said = text("blend", trees.BlendResult(members=members, error=error))
    assert "goes to the random forest (60%) and the kernel smoother (40%)" in said
    assert words in said


def test_cubist_shows_its_rules_as_formulas():
    rule = make(trees.CubistRule, conditions=(Condition(variable="a", lower=2),), intercept=1.5, slopes={"b": -0.25})
    given = {"parameters": {"committees": 3, "neighbors": 0}, "used": (Share(variable="b", share=1),)}
    said = text("cubist", trees.CubistResult(rules=(rule,), rule_count=1, **given))
    assert "3 committees and no neighbours" in said
    assert "1.5 − 0.25 × b" in said


@pytest.mark.parametrize("chain", [False, True])
def test_no_label_of_a_large_tree_touches_another_or_leaves_the_page(chain):
    nodes = [TreeNode(rows=1000, mean=1.0)]
    for k in range(15):
        parent = len(nodes) - 1 if chain else k
        nodes[parent] = nodes[parent].model_copy(update={"children": (len(nodes), len(nodes) + 1)})
        nodes += split((123_456, 7), "mean_annual_air_temperature_at_the_outlet_deg_c", -1234.56, (123456.0, 0.001))
    with themed("#1f5c8b", fonts.cover("a").families):
        canvas = Canvas(Names(result()), "#1f5c8b")
        tree_diagram.diagram(canvas, nodes)
        figure = canvas.finish()
        boxes = [label.get_window_extent() for label in figure.axes[0].texts]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
