"""A quick, seeded part of benchmarks/associations.py. Its cases are pooled, so it catches only a gross fault."""

from benchmarks.associations import CASES, claims_falsely, judge

QUICK = (
    "30 rows",
    "uneven",
    "6 sites",
    "binary 100",
    "survey sites",
    "doubled",
    "rare events",
    "delayed entry",
    "ar 0.8",
)
RUNS = [(CASES[name], (list(CASES).index(name), seed)) for name in QUICK for seed in range(6)]


def test_intervals_cover_the_truth():
    # Of 54 intervals that each cover 95%, more than 7 miss one time in 200.
    assert sum(not judge(*run)[0] for run in RUNS) <= 7


def test_noise_is_seldom_a_finding():
    assert sum(claims_falsely(*run) for run in RUNS) <= 7
