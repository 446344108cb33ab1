import numpy as np
import pandas as pd
import pytest

from reporter.analyses.survey.analysis import net_promoter
from reporter.analyses.survey.scales import find_scales
from reporter.render.text.plain import render_text

QUESTION = "How likely are you to recommend us (0-10)"


def answers(rows=400, together=1.0):
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(3, rows))
    items = {
        f"q{k}": np.clip(np.rint(3 + together * traits[k // 3] + 0.6 * rng.normal(size=rows)), 1, 5) for k in range(9)
    }
    return pd.DataFrame(items | {"q4": 6 - items["q4"], "y": 20 + traits[0] + 2 * traits[1] + rng.normal(size=rows)})


def test_the_survey_case(answered, job, shared):
    frame = job("survey").drop(columns=["Intent to stay", "Wellbeing score"])
    result, text = answered(frame, QUESTION, dictionary=shared / "cases/jobs/survey_dict.csv")
    families = {family.theme: family for family in result.survey.families}
    assert list(families)[:3] == ["manager", "growth", "workload"] and not families["pay"].clear
    for theme, slope in {"manager": 0.87, "growth": 0.54, "workload": 0.27}.items():
        assert families[theme].slope.lower < slope < families[theme].slope.upper
    assert result.page.figures[0].figure.value == -7 and "rises most with the “manager” questions" in text
    assert [d.name for d in result.drivers][:3] == [family.items[0] for family in result.survey.families[:3]]
    assert "net promoter score" in render_text("sections/findings.md.j2", result)


def test_families_are_found_and_ranked_without_themes(answered):
    result, text = answered(answers())
    found = [(sorted(family.items), family.clear) for family in result.survey.families]
    assert found == [(["q3", "q4", "q5"], True), (["q0", "q1", "q2"], True), (["q6", "q7", "q8"], False)]
    assert result.survey.families[0].reversed in (("q4",), ("q3", "q5")) and "and 2 related questions" in text


def test_unrelated_questions_are_no_family(study_of):
    assert not find_scales(study_of(answers(together=0)))


@pytest.mark.parametrize(
    ("name", "lowest", "score"), [("recommend", 0, -5), ("recommend_1_10", 1, None), ("pain", 0, None)]
)
def test_only_the_question_on_recommending_has_a_promoter_score(study_of, name, lowest, score):
    frame = pd.DataFrame({name: np.tile(np.arange(lowest, 11), 10)})
    found = net_promoter(study_of(frame.assign(x=np.random.default_rng(0).normal(size=len(frame))), name))
    assert (found and found.score.estimate) == (score and pytest.approx(100 * score / 11))
