"""The judgements on performance that the report words, from a result's stored numbers."""

from reporter.results.classification import Confusion
from reporter.results.comparison import CallVerdict, Grade, GroupVerdict, ScoreVerdict, Standing, Verdicts
from reporter.results.result import Result

# The least skill for each grade, by the loss whose reduction the skill measures.
_GRADES: tuple[Grade, ...] = ("very_well", "well", "moderately", "roughly")
_NUMBERS, _CHANCES, _CURVES = (0.9, 0.7, 0.35, 0.1), (0.7, 0.4, 0.15, 0.05), (0.75, 0.5, 0.25, 0.05)
_STEPS = {"rmse": _NUMBERS, "deviance": _NUMBERS, "log_loss": _CHANCES, "rps": _CURVES, "brier": _CURVES}
# Page 1 shows the typical error, which is not the loss, and the grade must hold for that too. For each grade: the least
# share of guessing's error that the model removes, and the most rows that it may get wrong.
_SHOWN = ((0.6, 0.1), (0.35, 0.25), (0.15, 0.45), (0.05, 1))
_LEAST_GAIN = 0.02
# Fewer cases than this are counted, since "of 100" would suggest more than were seen.
_FEW_CASES = 30


def judge(result: Result) -> Result:
    """The result with `comparison.verdicts`. Runs after the checks, with which it must agree."""
    comparison, spread = result.comparison, result.comparison.prediction_range
    source = comparison.headline.source
    better, behind = _better_group(result)
    verdicts = Verdicts(
        grade=_grade(result),
        better_group=better,
        best_of_other_group=behind,
        uneven_difficulty=spread is not None and spread.median_width < 1.5 * spread.nine_in_ten,
        scores={standing.model: _scores(result, standing.model) for standing in comparison.ranking},
        calls={key: _calls(m.classification.on(source)) for key, m in result.models.items() if m.classification},
    )
    return result.model_copy(update={"comparison": comparison.model_copy(update={"verdicts": verdicts})})


def _grade(result: Result) -> Grade:
    comparison, headline = result.comparison, result.comparison.headline
    if len(comparison.ranking) == 1:
        return "baseline_only"
    if result.best_model == "baseline":
        guessing = next(standing for standing in comparison.ranking if standing.model == "baseline")
        return "too_little_data" if (guessing.gap.estimate or 0) > 0.2 else "no_signal"
    skill, steps = headline.skill.estimate or 0, _STEPS[comparison.metric]
    if skill <= 0 or (skill < steps[-1] and headline.source == "test" and (headline.skill.lower or 0) <= 0):
        return "unconfirmed"
    error = headline.error.estimate or 0
    gain = 1 - error / headline.baseline_error if headline.baseline_error else 0
    if gain < _LEAST_GAIN:
        return "on_average"
    is_share = bool(result.response.classes) or result.response.kind == "duration"
    # A few large values can hold most of the loss, while the typical error is more than most values are.
    swamped = (headline.smaller_than_error or 0) > 0.5
    for grade, least, (least_gain, most_wrong) in zip(_GRADES, steps, _SHOWN, strict=True):
        borne_out = gain >= least_gain and (error <= most_wrong if is_share else grade == "roughly" or not swamped)
        if skill >= least and borne_out:
            return grade
    return "slightly"


def _better_group(result: Result) -> tuple[GroupVerdict | None, str | None]:
    """Whether flexibility paid: the best linear model against the best that is made of trees. Also names the loser."""
    ranked = [(standing, result.models[standing.model].traits) for standing in result.comparison.ranking]
    linear = next((standing for standing, traits in ranked if traits.group == "linear"), None)
    trees = next((standing for standing, traits in ranked if traits.flexible), None)
    if not linear or not trees or result.models[result.best_model].traits.group in ("baseline", "series"):
        return None, None
    # The check compares the two directly, which the ranking cannot when a blend leads them both.
    curved = any(check.code == "non_linearity" and check.outcome == "failed" for check in result.checks)
    if _ahead(trees, linear, curved):
        return "flexible", linear.model
    return ("linear", trees.model) if _ahead(linear, trees, False) else ("neither", None)


def _ahead(one: Standing, other: Standing, shown: bool) -> bool:
    apart = shown or one.ties or (one.gap.upper or 0) < (other.gap.lower or 0)
    return apart and not other.ties and (one.cv.estimate or 0) < (other.cv.estimate or 0)


def _scores(result: Result, key: str) -> tuple[ScoreVerdict, ...]:
    metric, own, guess = result.comparison.metric, result.models[key].metrics, result.models["baseline"].metrics
    train, cv, test, guessed = ((part or {}).get(metric) or 0 for part in (own.train, own.cv, own.test, guess.test))
    found: dict[ScoreVerdict, bool] = {
        "closer_in_training": train < 0.85 * cv,
        "exact_in_training": train < 0.01 * cv,
        "worse_on_test": test > max(1.5 * cv, cv + 0.1 * guessed),
    }
    return tuple(code for code, holds in found.items() if holds)


def _calls(confusion: Confusion) -> tuple[CallVerdict, ...]:
    found: dict[CallVerdict, bool] = {
        "beats_commonest": confusion.accuracy_p_value < 0.05,
        "accuracy_flatters": (confusion.accuracy.estimate or 0) - confusion.balanced_accuracy >= 0.05,
        "close_calibration": confusion.calibration is not None and confusion.calibration.error <= 0.05,
        "near_perfect_ranking": bool(confusion.curves) and confusion.curves[0].auc >= 0.9995,
    }
    if len(confusion.classes) == 1:
        event = confusion.classes[0]
        found |= {
            "few_events": event.observed < _FEW_CASES,
            "few_flagged": event.flagged < _FEW_CASES,
            "flags_most_others": event.prevalence > 0.5 and event.specificity is not None and event.specificity < 0.5,
            "lower_threshold": (event.sensitivity or 0) < 0.5
            and any(t.suggested and t.chance < 0.5 and t.caught > event.caught for t in confusion.thresholds),
        }
    else:
        found |= {
            # A mistake made once or twice is no pattern.
            "repeated_mistake": bool(confusion.mistakes) and confusion.mistakes[0].rows > 2,
            "weak_class": any((part.sensitivity or 0) < 0.5 for part in confusion.recurring),
        }
    return tuple(code for code, holds in found.items() if holds)
