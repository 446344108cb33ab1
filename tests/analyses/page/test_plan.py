"""What page 1 says of simulated tables whose right answer is known."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from reporter.analyses.page.cautions import cautions
from reporter.analyses.page.plan import with_page
from reporter.render.text.document import answer, compose_report
from reporter.render.text.plain import render_text
from reporter.render.write import write_documents
from reporter.results.findings import Finding
from reporter.results.style import Style
from tests.analyses.associations.test_answers import normals
from tests.render.reading import needs, pdf_pages


def said(result):
    return " ".join(render_text("sections/summary.md.j2", result).split())


def exact(rows, shares, **columns):
    """`rows` rows at each level, of which exactly these shares churn."""
    ((name, levels),) = columns.items()
    churn = np.concatenate([np.arange(rows) < share * rows for share in shares])
    return pd.DataFrame({name: np.repeat(levels, rows), "churn": np.where(churn, "yes", "no")})


def test_the_title_is_the_answer_and_a_residual_level_is_not_quoted(planned):
    result = planned(exact(200, [0.4, 0.1, 0.02], PaymentPlan=["Monthly", "Yearly", "Other"]), "churn")
    assert answer(result) == "The churn rate differs by payment plan: higher for Monthly than for Yearly"
    assert "The churn rate is 40% for Monthly, against 10% for Yearly." in said(result)
    assert "churn rate: 104 of 600 rows" in said(result)


def test_rare_events_are_counted(planned):
    result = planned(exact(900, [14 / 900, 0], supplier=["Acme", "Bolt"]), "churn")
    assert "14 of 900 for Acme, against 0 of 900 for Bolt" in said(result)


def test_a_treatment_is_answered_against_its_control_with_a_range(planned):
    result = planned(exact(200, [0.18, 0.31], arm=["drug", "placebo"]), "churn")
    assert answer(result) == "The churn rate is lower for drug than for placebo"
    assert "That is 13 points lower, likely between" in said(result) and result.page.prediction is None


def test_a_null_answer_says_how_large_the_gap_could_be(planned):
    result = planned(exact(100, [0.3, 0.32], arm=["drug", "placebo"]), "churn")
    assert answer(result) == "The churn rate does not clearly differ by arm"
    assert "could be anywhere from 15 points lower to 11 points higher" in said(result)


def test_a_straight_pattern_has_its_slope_and_a_bystander_a_clause(planned):
    frame = normals(800, ["dose", "price", "weight", "height", "y"])
    frame["price"] += frame["dose"]
    result = planned(frame.assign(y=10 + frame["y"] + 3 * frame["dose"]))
    assert answer(result) == "Y rises with dose" and [point.name for point in result.page.points] == ["dose"]
    assert re.search(r"about (2.9|3.0|3.1) more for each extra unit of dose", said(result))
    assert "y is also higher where price is higher, but that adds little once dose is known." in said(result)


def test_a_reversal_is_in_the_heading_and_drawn_within_the_column_that_turns_it(planned):
    frame = normals(900, ["area", "e", "y"])
    frame["rooms"] = frame["area"] + frame.pop("e")
    result = planned(frame.assign(y=frame["y"] + 6 * frame["area"] - 2.5 * frame["rooms"]))
    point = next(point for point in result.page.points if point.name == "rooms")
    assert "Rooms: the gap turns round" in said(result) and "But at the same area" in said(result)
    assert len(point.chart.lines) == 3 and all(line.y[0] > line.y[-1] for line in point.chart.lines)


def test_the_row_that_changes_the_answer_is_a_caution_without_its_value(planned):
    frame = pd.DataFrame({"voters": np.geomspace(10_000, 200_000, 60).round()})
    frame["y"] = (frame["voters"] / 250 * np.exp(normals(60, "e")["e"] / 4)).round(1)
    frame.loc[55, "y"] = 3407.3
    result = planned(frame, task="regression", keep=("y",))
    assert "Row 56 of the data has far higher y" in said(result) and "Without that row" in said(result)
    assert "3,407" not in said(result)


def test_a_pile_at_zero_is_a_key_figure(planned):
    frame = normals(400, ["age", "y"])
    assert "of rows have y of exactly 0" in said(planned(frame.assign(y=(frame["y"] + frame["age"]).clip(0))))


def test_a_rerun_keeps_its_lead_or_says_that_it_changed(planned):
    frame = normals(2000, ["age", "fee", "rent", "y"])
    frame["y"] += frame["age"] + 0.93 * frame["fee"] + 0.3 * frame["rent"]
    first = planned(frame).explanatory.lead
    second = ({"age", "fee"} - {first}).pop()
    kept, changed = planned(frame, last_lead=second), planned(frame, last_lead="rent")
    assert kept.explanatory.lead == second and "lead has changed" not in said(kept)
    assert changed.explanatory.lead == first and "the last report opened with rent" in said(changed)


def test_with_a_title_of_its_own_the_answer_is_the_first_line(planned):
    result = planned(exact(200, [0.4, 0.1], plan=["Monthly", "Yearly"]), "churn")
    titled = result.model_copy(update={"style": Style(title="Board pack", audience="summary")})
    assert compose_report(titled).title == "Board pack" and said(titled).startswith(f"Summary {answer(result)}")


@pytest.fixture(scope="module")
def crowded(planned):
    """Seven findings, each of eight long levels."""
    random = np.random.default_rng(0)
    codes = {f"a rather long name for column {letter}": random.integers(0, 8, 3000) for letter in "abcdefg"}
    frame = pd.DataFrame({name: [f"a long level, {name[-1]}{k}" for k in own] for name, own in codes.items()})
    return planned(frame.assign(y=sum(codes.values()) + random.normal(size=3000)))


@needs("pdftotext")
@pytest.mark.parametrize(
    ("cautions", "style"),
    [
        (0, {"paper": "letter", "title": "A title that is long enough to need a second line, and nearly a third"}),
        (6, {"paper": "letter"}),
        (1, {"notes": {"summary": "A long note from the analyst. " * 25}}),
    ],
)
def test_the_fullest_page_is_one_page(crowded, cautions, style, tmp_path):
    only = {"report.md.j2": '{% from "frame.md.j2" import section %}{{ section("summary") }}'}
    doubts = [
        Finding(code="suspect", severity="critical", columns=(name,), values={"kind": "binned"})
        for name in crowded.explanatory.named[:cautions]
    ]
    result = with_page(crowded.model_copy(update={"findings": doubts, "style": Style(templates=only, **style)}))
    write_documents(result, tmp_path, ["pdf"])
    (whole,) = pdf_pages(tmp_path / "report.pdf")
    assert "assigned at random" in " ".join(whole.split())


def test_the_brief_goes_on_with_the_findings_that_page_one_has_no_room_for(crowded):
    document = compose_report(crowded.model_copy(update={"style": Style(audience="summary")}))
    assert len(document.figures) == 6 and "Further findings" in document.markdown


def test_a_logged_response_is_told_in_the_units_of_its_column(planned):
    frame = normals(600, ["years", "e"])
    frame["lwage"] = 3 + 0.2 * frame["years"] + 0.1 * frame.pop("e")
    result = planned(frame.assign(wage=np.exp(frame["lwage"])), "lwage")
    assert answer(result) == "Wage rises with years" and "is the logarithm of wage" in said(result)
    assert result.page.figures[0].figure.value == pytest.approx(np.exp(frame["lwage"].mean()), rel=0.03)
    assert re.search(r"about 2[123]% more for each extra unit of years", said(result))


def test_a_sister_outcome_neither_leads_nor_explains_a_gap_away(planned):
    frame = normals(900, ["income", "ability", "e", "f"])
    shared = frame["income"] + frame.pop("ability")
    result = planned(
        frame.assign(read12=shared + frame.pop("e") / 4, math12=shared + frame.pop("f") / 4)[
            ["income", "read12", "math12"]
        ],
        "math12",
    )
    assert answer(result) == "Math12 rises with income" and "Left out as a likely result, not a reason: read12" in said(
        result
    )


def test_two_factors_that_matter_only_together_are_shown_together(planned):
    frame = pd.DataFrame({"seed": np.tile(["old", "new"], 100), "soil": np.repeat(["clay", "sand"], 100)})
    crossed = (frame["seed"] == "new") == (frame["soil"] == "clay")
    result = planned(frame.assign(y=10 + 4 * crossed + normals(200, "e")["e"]))
    assert re.fullmatch("The gap in y by (seed|soil) depends on (soil|seed)", answer(result))
    assert len(result.page.points[0].chart.lines) == 2


def test_a_real_but_tiny_gap_is_called_slight(planned):
    frame = normals(20_000, ["x", "y"])
    assert answer(planned(frame.assign(y=frame["y"] + 0.04 * frame["x"]))) == "Y differs only slightly by x"


def test_a_long_cycle_is_the_answer(planned):
    years = np.arange(1800, 1990)
    frame = pd.DataFrame({"year": years, "y": 50 + 30 * np.sin(2 * np.pi * years / 11) + 5 * normals(190, "e")["e"]})
    assert answer(planned(frame)) == "Y rises and falls in a cycle of about 11 years"


def test_rows_in_an_unnamed_time_order_get_no_claim_of_prediction(planned):
    frame = normals(300, ["x", "y"]).cumsum()
    assert "This looks like a series over time" in said(planned(frame))
    assert "a series over time" not in said(planned(frame.sample(frac=1, random_state=0)))


def test_a_near_copy_on_the_same_scale_is_a_sister_whatever_its_name(planned):
    frame = normals(900, ["age", "e", "f"])
    net = 50 + 4 * frame["age"] + 8 * frame["e"]
    result = planned(frame[["age"]].assign(gun=net + 1.2 * frame["f"], net=net), "net")
    assert answer(result) == "Net rises with age" and result.explanatory.sisters == ("gun",)


def test_rows_numbered_by_size_within_each_arm_are_not_units(planned):
    frame = normals(100, ["size", "e"]).assign(diet=np.repeat(["rice", "oats", "corn", "rye"], 25))
    frame = frame.sort_values(["diet", "size"]).assign(ID=np.tile(np.arange(1, 26), 4))
    result = planned(frame.assign(y=3 * frame["size"] + frame.pop("e")).drop(columns="e", errors="ignore"))
    assert answer(result) == "Y rises with size" and result.validation.related_by == "random"


def test_findings_without_a_chart_have_their_direction(planned):
    frame = normals(4000, ["aa", "bb", "cc", "stock", "delay", "flag", "y"])
    frame["member"] = np.where(frame.pop("flag") > 0, "gold", "basic")
    effects = frame[["aa", "bb", "cc"]].sum(axis=1) + 0.3 * (
        frame["stock"] - frame["delay"] + (frame["member"] == "gold")
    )
    text = said(planned(frame.assign(y=20 + frame["y"] + effects)))
    assert re.search(r"Also rises with stock: from 19\.\d+ where stock is under −[\d.]+, to 20\.\d+ where", text)
    assert "Also falls with higher delay: from 20." in text
    assert "Also somewhat higher where member is gold." in text


def test_a_narrow_table_accounts_for_every_column(planned):
    frame = normals(400, ["length", "noise", "e"])
    frame["sex"] = np.where(frame["length"] + normals(400, ["z"], 7)["z"] > 0, "boys", "girls")
    frame["spare"] = normals(400, ["z"], 8)["z"]
    text = said(planned(frame.assign(y=10 + frame["length"] + frame.pop("e")).drop(columns="e", errors="ignore")))
    assert all(name in text for name in ("length", "noise", "spare")) and re.search(r"10\.\d for boys, against 9", text)


def test_a_dip_is_told_with_both_its_ends(planned):
    frame = normals(800, ["heat", "e"])
    text = said(planned(pd.DataFrame({"heat": frame["heat"], "y": 10 + frame["heat"] ** 2 + frame["e"] / 2})))
    assert re.search(
        r"dips to 10\.\d .*, against 12\.\d where it is under .*, and 12\.\d where it is \S+ or more", text
    )


def test_a_response_named_as_a_natural_logarithm_is_turned_back(planned):
    frame = normals(600, ["years", "e"])
    logs = 3 + 0.2 * frame["years"] + 0.1 * frame.pop("e")
    result = planned(frame.assign(ln_wage=logs), "ln_wage")
    assert answer(result) == "Wage rises with years" and re.search(r"about 2[123]% more for each", said(result))
    assert planned(frame.assign(log_wage=logs), "log_wage").explanatory.logarithm is None


def test_repeated_units_are_counted_under_the_title(planned):
    frame = normals(300, ["dose", "e"]).assign(subject=np.repeat(np.arange(101, 151), 6))
    frame["y"] = frame["dose"] + frame.pop("e") + np.repeat(normals(50, ["z"], 3)["z"], 6).to_numpy()
    assert [(own.code, own.slots["size"].value) for own in planned(frame).page.scope[1:]] == [("scope.units", 50)]


def test_the_largest_gap_is_not_put_down_to_lesser_ones(planned):
    frame = normals(40, ["aa", "bb", "cc", "noise", "e"])
    parts = frame[["aa", "bb", "cc"]].sum(axis=1)
    wages = parts + frame.pop("noise") / 3
    frame = frame.assign(wages=wages, y=50 + 0.6 * parts + 0.4 * wages + frame.pop("e") / 2)
    result = planned(frame[["wages", "aa", "bb", "cc", "y"]])
    assert result.explanatory.lead == "wages" and result.associations[0].holds in ("unsure", "entangled")


def test_where_a_few_huge_values_make_the_means_the_medians_are_told(planned):
    frame = normals(600, ["e"]).assign(plan=np.repeat(["basic", "gold"], 300))
    frame["y"] = np.exp(5 + (frame["plan"] == "gold") + 2 * frame.pop("e"))
    low, high = (float(f"{own:.2g}") for own in frame.groupby("plan")["y"].median())
    assert f"Median y is {high:.0f} for gold, against {low:.0f} for basic." in said(planned(frame))


def test_no_share_is_given_for_a_group_that_was_not_followed_so_long(planned):
    random = np.random.default_rng(0)
    cohort = np.repeat(["early", "middle", "late"], 400)
    life = random.exponential(np.select([cohort == "early", cohort == "middle"], [60, 200], 400))
    limit = np.where(cohort == "late", 10, 100)
    frame = pd.DataFrame({"wave": cohort, "time": life.clip(max=limit).round(1), "status": 1 * (life < limit)})
    result = planned(frame, "time", event="status=1")
    shown = {group.level for group in result.associations[0].profile}
    assert ("late" in shown) == (result.explanatory.milestone <= 10) and {"early", "middle"} <= shown


def test_a_long_list_that_accounts_for_most_leads(planned):
    frame = normals(260, ["e"]).assign(brand=np.repeat([f"brand {chr(97 + k)}" for k in range(13)], 20))
    frame["shelf"] = np.tile(["top", "bottom"], 130)
    frame["y"] = 20 + np.repeat(np.arange(13), 20) / 2 + 1.5 * (frame["shelf"] == "top") + frame.pop("e")
    assert planned(frame.sample(frac=1, random_state=0)).explanatory.lead == "brand"


def test_a_level_that_took_in_a_rare_one_keeps_its_name_and_a_footnote(planned):
    frame = normals(201, ["e"]).assign(plan=["basic"] * 120 + ["gold"] * 80 + ["trial"])
    text = said(
        planned(frame.assign(y=10 + 2 * (frame["plan"] == "gold") + frame.pop("e")).drop(columns="e", errors="ignore"))
    )
    assert (
        "for basic." in text
        and "counted with a larger group" in text
        and "or other" not in text
        and "trial" not in text
    )


def test_a_total_that_outdoes_its_parts_has_its_figures(planned):
    frame = normals(600, ["bill", "skull", "e"]) + 20
    frame = frame.assign(head=frame["bill"] + frame["skull"], y=frame["bill"] + frame["skull"] + frame.pop("e"))
    text = said(planned(frame[["bill", "skull", "head", "y"]]))
    assert "Also rises with head" in text and re.search(r"made up of (bill and skull|skull and bill)", text)


def test_a_time_until_death_is_told_as_the_share_still_alive(planned):
    random = np.random.default_rng(0)
    ulcer = random.random(400) < 0.5
    time = random.exponential(np.where(ulcer, 1500, 5000))
    frame = pd.DataFrame({"ulcer": ulcer.astype(int), "time": time.clip(max=1200).round(), "died": 1 * (time < 1200)})
    text = said(planned(frame, "time"))
    assert "The share still alive when time reaches" in text and "of rows died while they were followed" in text


def test_a_title_gives_a_groups_direction_beside_a_numbers(planned):
    frame = normals(900, ["price", "y"]).assign(shelf=np.tile(["top", "middle", "bottom"], 300))
    frame["y"] += frame["shelf"].map({"top": 3, "middle": 1, "bottom": 0}) - frame["price"]
    assert answer(planned(frame)) == "Y is highest where shelf is top, and falls as price rises"


def test_no_winner_is_named_in_a_tie(planned):
    result = planned(exact(300, [0.4, 0.4, 0.1], plan=["Basic", "Plus", "Team"]), "churn")
    assert answer(result) == "The churn rate is lowest where plan is Team"


def test_a_hidden_gap_opens_with_the_comparison_that_shows_it(planned):
    frame = normals(3000, ["school", "e", "y"])
    frame["experience"] = frame.pop("e") - frame["school"]
    text = said(planned(frame.assign(y=10 + frame["y"] + 2 * frame["school"] + frame["experience"])))
    assert "Experience At the same school, average y rises with experience." in text and "Plain averages hide" in text


def test_chance_does_not_make_a_straight_pattern_zigzag(planned):
    shapes = []
    for seed in range(12):
        x, noise = np.random.default_rng(seed).normal(size=(2, 100))
        shapes.append(planned(pd.DataFrame({"size": x, "y": 0.45 * x + noise})).associations[0].shape)
    assert sum(shape in ("steady", "step") for shape in shapes) >= 11


def test_two_readings_on_one_scale_are_compared_as_a_paired_t_test_does(planned):
    frame = 3 * normals(30, ["selfed", "crossed"]) + np.array([20, 21.5])
    result = planned(frame, "crossed")
    found, expected = result.explanatory.pair.difference, stats.ttest_rel(frame["crossed"], frame["selfed"])
    assert (found.lower, found.upper) == pytest.approx(expected.confidence_interval())
    assert answer(result) == "Crossed is higher than selfed, on average"
    assert planned(frame.assign(selfed=40 * frame["selfed"]), "crossed").explanatory.pair is None
    assert planned(normals(30, ["width", "crossed"]) + np.array([20, 24]), "crossed").explanatory.pair is None


def test_a_curve_that_levels_off_says_where(planned):
    frame = normals(240, "y").assign(dose=np.tile([1, 2, 3, 4, 5, 6], 40))
    text = said(planned(frame.assign(y=frame["y"] / 4 + 5 * np.minimum(frame["dose"], 4))))
    assert "little further change once dose reaches 4." in text and "for each extra" not in text


def test_gaps_that_lean_to_one_end_make_a_column_no_record_of_the_response(planned):
    frame = normals(300, ["hours", "e"])
    result = planned(frame[["hours"]].assign(income=frame["hours"] + frame["e"]), "income")

    def warned(kind):
        suspect = Finding(code="suspect", severity="critical", columns=("hours",), values={"kind": kind})
        return cautions(result.model_copy(update={"findings": (suspect,)}), ["hours"])

    assert warned("binned") and not warned("missingness")


def test_where_only_the_units_differ_that_is_the_answer(planned):
    frame, lots = normals(120, ["y", "humidity"]), np.repeat(np.arange(20), 6)
    frame = frame.assign(lot=[f"L{k}" for k in lots], y=50 + frame["y"] + 3 * frame["y"].to_numpy()[::6][lots])
    result = planned(frame, group="lot")
    assert answer(result) == "Y differs mainly from one lot to another"
    within = frame.groupby("lot")["y"].var().mean()
    between = frame.groupby("lot")["y"].mean().var() - within / 6
    assert result.explanatory.clustering.share == pytest.approx(between / (between + within), abs=0.01)


def test_a_few_far_rows_against_the_line_are_a_caution(planned):
    frame = normals(60, ["heat", "y"])
    frame["y"] = 10 + 2 * frame["heat"] + frame["y"] / 2
    assert "break the pattern" not in said(planned(frame))
    frame.loc[:4, ["heat", "y"]] += [-9, 6]
    assert "5 rows break the pattern" in said(planned(frame))


def test_codes_that_step_up_once_and_fall_back_are_no_trend(planned):
    frame = normals(400, "y").assign(recipe=np.tile([1, 2, 3, 4], 100))
    text = said(planned(frame.assign(y=frame["y"] + frame["recipe"].map({1: 12, 2: 10, 3: 16, 4: 14.5}))))
    assert "rises" not in text and "for each extra" not in text and "for recipe 3, against 10.0 for recipe 2" in text


def test_a_gap_between_set_values_that_depends_on_a_group_is_told_so(planned):
    frame = normals(240, "y").assign(speed=np.tile([10, 20, 30], 80), tool=np.repeat(["carbide", "steel"], 120))
    result = planned(frame.assign(y=20 + frame["y"] + 0.3 * frame["speed"] * (frame["tool"] == "steel")))
    assert result.explanatory.interactions and "depends on" in said(result)


def test_a_column_with_the_responses_own_classes_is_told_by_how_often_they_match(planned):
    random, parties = np.random.default_rng(0), np.array(["Green", "Labour", "Liberal"])
    mother = random.choice(parties, 900)
    frame = pd.DataFrame(
        {"mother": mother, "vote": np.where(random.random(900) < 0.4, mother, random.choice(parties, 900))}
    )
    result = planned(frame, "vote")
    own = result.associations[0].agreement
    assert (own.observed - own.expected) / (1 - own.expected) == pytest.approx(cohen_kappa_score(mother, frame["vote"]))
    assert answer(result) == "Vote tends to match mother" and "where mother is" in said(result)
    assert f"for {(mother == frame['vote']).mean():.0%} of the rows, where chance alone would give 34%" in said(result)


def test_a_hidden_gap_names_the_level_that_is_highest_like_for_like(planned):
    frame = normals(360, ["skill", "y"]).assign(room=np.repeat(["attic", "barn", "cellar"], 120))
    frame["skill"] += frame["room"].map({"attic": 0.17, "barn": -0.3, "cellar": 0})
    frame["y"] += 20 + 4 * frame["skill"] + 1.5 * (frame["room"] == "barn")
    found = next(own for own in planned(frame).associations if own.name == "room")
    assert found.holds == "hidden" and 0.005 < found.p_alone < 0.05
    assert found.groups[1].level == "barn" and found.difference.lower > 0


def test_a_long_list_is_quoted_by_its_well_filled_groups(planned):
    shop = np.repeat([f"S{k}" for k in range(60)], [80] * 20 + [8] * 40)
    frame = normals(len(shop), "y").assign(brand=shop)
    found = planned(
        frame.assign(y=frame["y"] + np.where(shop == "S3", 0.7, 0) - np.where(shop == "S5", 0.7, 0))
    ).associations[0]
    assert [group.rows for group in found.groups] == [80, 80]


def test_an_amount_that_is_zero_for_one_answer_alone_is_a_result_of_it(planned):
    frame = normals(600, ["income", "y"])
    frame["y"] = pd.cut(
        frame["income"] + frame["y"], [-9, -0.5, 0.5, 9], labels=["declined", "monthly", "once"]
    ).astype(str)
    frame.insert(0, "pledge", np.where(frame["y"] == "declined", 0, np.tile([5, 10, 20, 50, 100, 200], 100)))
    result = planned(frame)
    assert result.explanatory.sisters == ("pledge",) and result.explanatory.lead == "income"


def test_a_version_of_the_response_that_was_adjusted_for_other_columns_goes_alone(planned):
    frame = 10 + normals(200, ["stress", "sleep", "mood"])
    frame["mood"] += 0.3 * frame["stress"] - 0.25 * frame["sleep"]
    frame["corrected"] = frame["mood"] - 0.31 * frame["stress"] + 0.23 * frame["sleep"]
    result = planned(frame, "mood")
    assert [own.name for own in result.data.columns if own.reason == "leak"] == ["corrected"]
    assert {own.name for own in result.drivers} == {"stress", "sleep"}


def test_a_title_names_the_column_of_ordered_levels(planned):
    result = planned(exact(300, [0.4, 0.25, 0.1], priority=["Low", "Medium", "High"]), "churn")
    assert answer(result) == "The churn rate differs by priority: highest for Low, lowest for High"


def test_an_average_that_a_few_rows_make_is_no_key_figure(planned):
    frame = normals(300, ["x", "y"])
    result = planned(frame.assign(y=np.exp(3 + 2 * frame["x"] + 3.5 * frame["y"])))
    assert [own.label.code for own in result.page.figures] == ["key.typical"]
