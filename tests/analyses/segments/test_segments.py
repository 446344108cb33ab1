import numpy as np
import pandas as pd
import pytest

from reporter.analyses.segments.discovery import find_segments
from reporter.render.text.plain import render_text
from reporter.results.drivers import Driver

DRIVERS = [Driver(name=name, direction="mixed") for name in ("plan", "tenure", "fee")]


def customers(seed, effect, rows=1500):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "plan": rng.choice(["monthly", "yearly", "lifetime"], rows),
            "tenure": rng.uniform(0, 50, rows).round(1),
            "fee": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(60, 15, rows)),
        }
    )
    chance = 0.15 + effect * ((frame.plan == "monthly") & (frame.tenure < 20))
    return frame.assign(y=np.where(rng.random(rows) < chance, "yes", "no"))


def rows_of(frame, segment):
    for c in segment.conditions:
        values = frame[c.variable]
        frame = frame[values.isin(c.levels) if c.levels else values < c.upper if c.lower is None else values >= c.lower]
    return frame


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_segment_is_found_with_the_figures_of_a_filter(study_of, seed):
    frame = customers(seed, 0.5)
    found = find_segments(study_of(frame), DRIVERS, seed)
    top = rows_of(frame, found.segments[0])
    assert (top.plan == "monthly").all() and top.tenure.max() < 20
    for segment in found.segments:
        rows = rows_of(frame, segment)
        assert (segment.rows, segment.observed) == (len(rows), pytest.approx((rows.y == "yes").mean()))
        assert 0.3 < segment.confirming_rows / segment.rows < 0.7


def test_noise_has_no_segments_even_in_clusters(study_of):
    def clustered(seed):
        frame, site = customers(seed, 0, 600), np.arange(600) // 20
        shared = np.random.default_rng(seed).normal(size=(30, 2))[site]
        return frame.assign(site=site, fee=shared[:, 0], y=shared[:, 1] + frame.tenure.to_numpy()[::-1] / 50)

    frames = [make(seed) for seed in range(12) for make in (clustered, lambda seed: customers(seed, 0, 600))]
    assert sum(find_segments(study_of(frame), DRIVERS, 0) is not None for frame in frames) <= 1


def test_the_report_gives_the_highest_segment_with_its_size(result_of):
    result = result_of(customers(0, 0.5), models=("linear",))
    text = render_text("sections/segments.md.j2", result)
    assert f"for the {result.segments.segments[0].rows} rows where" in text and "plan is monthly" in text
