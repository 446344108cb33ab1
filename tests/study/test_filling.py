import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from reporter.study.encodings.filling import MAX_LEVELS, Filling
from reporter.study.sample import Sample, Variable


def learn(values, kind, levels=()):
    x = np.array(values, dtype=float)[:, None]
    return Filling.learn(Sample(x, np.zeros(len(x)), (Variable("v", "v", kind, levels),), np.arange(len(x))))


def test_a_gap_takes_the_training_median_whatever_the_new_rows_hold():
    filling = learn([1, 2, 9, np.nan], "numeric")
    assert filling.apply(np.array([[np.nan], [500.0]])).ravel().tolist() == [2, 500]
    assert filling.gaps == (0,)


def test_an_unseen_level_joins_the_commonest_or_the_nearest():
    unordered = learn([0, 2, 2], "categorical", ("a", "b", "c"))
    assert unordered.variables[0].levels == ("a", "c")
    assert unordered.apply(np.array([[0.0], [1.0], [np.nan]])).ravel().tolist() == [0, 1, 1]
    ordered = learn([0, 0, 1, 4], "ordered", tuple("abcde"))
    assert ordered.apply(np.array([[2.0], [3.0]])).ravel().tolist() == [1, 2]


@given(st.lists(st.none() | st.integers(0, 79), min_size=1, max_size=300), st.sampled_from(["categorical", "ordered"]))
def test_any_level_lands_on_a_learned_one(codes, kind):
    filling = learn([np.nan if code is None else code for code in codes], kind, tuple(map(str, range(80))))
    filled = filling.apply(np.array([*range(80), np.nan])[:, None])
    levels = filling.variables[0].levels
    assert set(filled.ravel()) <= set(range(len(levels)))
    assert kind == "ordered" or len(levels) <= MAX_LEVELS + 1
