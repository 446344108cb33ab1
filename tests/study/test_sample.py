import numpy as np
import pytest

from reporter.study.encodings.design import Design
from reporter.study.sample import Sample, Variable, by_variable

ROWS = np.array([7, 2, 2, 19, 0, 11])


@pytest.fixture
def sample():
    random = np.random.default_rng(0)
    x = np.column_stack([random.normal(size=(20, 3)), random.integers(3, size=20)])
    x[random.random(x.shape) < 0.2] = np.nan
    variables = (*(Variable(name, name, "numeric") for name in "abc"), Variable("d", "d", "categorical", tuple("uvw")))
    return Sample(x, random.normal(size=20), variables, np.arange(20))


@pytest.mark.parametrize(
    "index", [np.s_[:], np.s_[:0], np.s_[[4, 1]], np.s_[:, 2], np.s_[ROWS > 2, 3], np.s_[1:4, 1:3], np.s_[:, [3, 0]]]
)
def test_a_view_is_indexed_like_a_copy(sample, index):
    np.testing.assert_array_equal(sample.view(ROWS).x[index], sample.x[ROWS][index], strict=True)
    original, changed = sample.x.copy(), sample.x.copy()
    changed[:, [2, 3]] = np.column_stack([sample.y, -sample.y])
    replaced = sample.with_values({2: sample.y, 3: sample.y}).with_values({3: -sample.y})
    np.testing.assert_array_equal(replaced.view(ROWS).x[index], changed[ROWS][index], strict=True)
    np.testing.assert_array_equal(replaced.x.T, changed.T)
    np.testing.assert_array_equal(sample.x, original)


def test_a_view_is_encoded_like_a_copy(sample):
    viewed, taken = (Design.learn(own).matrix(own.x) for own in (sample.view(ROWS), sample.take(ROWS)))
    np.testing.assert_array_equal(viewed, taken)


def test_blocks_of_variables_cover_the_matrix():
    x = np.random.default_rng(0).random((20_000, 19))
    positions, blocks = zip(*by_variable(x), strict=True)
    assert positions == (slice(0, 8), slice(8, 16), slice(16, 19))
    np.testing.assert_array_equal(np.vstack(blocks), x.T)
