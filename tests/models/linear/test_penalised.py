"""The penalised models beyond what R's fixtures cover."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from reporter.models.linear.shrinkage import folds
from reporter.models.linear.shrinkage.problem import Problem
from reporter.models.protocol import Skipped
from reporter.study.encodings.design import Design, polynomial_contrasts
from reporter.study.sample import Fold
from tests.models.linear.samples import fit, fixture, training, values

KEYS = ["linear", "lasso", "elastic_net", "ridge", "ahrlr"]


def sparse(rows=300, terms=12, classes=0, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=(terms, rows))
    y = 2 * x[0] - x[1] + random.normal(size=rows)
    return training({f"x{j}": column for j, column in enumerate(x)}, y > 0 if classes else y, classes=classes)


def with_folds(rows, scheme):
    block = np.arange(len(rows.sample)) * 4 // len(rows.sample)
    if scheme == "time":
        return replace(
            rows, folds=tuple(Fold(np.flatnonzero(block < k), np.flatnonzero(block == k)) for k in (1, 2, 3))
        )
    if scheme == "two":
        return replace(
            rows, folds=tuple(Fold(np.flatnonzero(block % 2 != k), np.flatnonzero(block % 2 == k)) for k in (0, 1))
        )
    return rows


@pytest.mark.parametrize("scheme", ["random", "time", "two"])
@pytest.mark.parametrize("key", KEYS)
def test_no_row_outside_a_folds_training_rows_shapes_its_model(key, scheme):
    rows = with_folds(sparse(rows=100), scheme)
    for k, fold in enumerate(rows.folds):
        outside = np.setdiff1d(np.arange(100), fold.train)
        x, y = rows.sample.x.copy(), rows.sample.y.copy()
        x[outside], y[outside] = 5 * x[outside[::-1]], -9 * y[outside]
        changed = replace(rows, sample=replace(rows.sample, x=x, y=y))
        held = rows.sample.x[fold.held]
        assert_array_equal(fit(key, changed).predict_held_out(k, fold.held, held), fit(key, rows).held_out[k])


def test_ahrlr_minimises_its_objective():
    rows = sparse()
    z, y = rows.sample.x - rows.sample.x.mean(axis=0), rows.sample.y - rows.sample.y.mean()
    z, y = z / z.std(axis=0), y / y.std()
    weights = 1 / np.abs(np.linalg.solve(z.T @ z / 300 + 0.1 * (12 / 300) ** 2 * np.eye(12), z.T @ y / 300))
    found = fit("ahrlr", rows, phi=0.25, relaxation=0, lambda2=40, **{"lambda": 0.002}).result
    b = values(found.coefficients[1:], "standardised") / rows.sample.y.std()
    pull = (z.T @ (y - z @ b) - 40 * 0.75 * b) / 300
    assert 2 <= np.count_nonzero(b) < 12
    assert_allclose(pull[b != 0], (0.002 * weights * np.sign(b))[b != 0], rtol=1e-3)
    assert (np.abs(pull) <= 0.002 * weights)[b == 0].all()


@pytest.mark.parametrize("classes", [0, 2])
def test_ahrlr_fully_relaxed_is_the_unpenalised_fit_of_the_terms_it_keeps(classes):
    rows = sparse(classes=classes)
    found = fit("ahrlr", rows, phi=1, relaxation=1, **{"lambda": 0.04}).result
    assert [entry.variable for entry in found.kept] == ["x0", "x1"]
    plain = fit("linear", rows.select([0, 1])).result
    assert_allclose(values(found.coefficients[:3], "estimate"), values(plain.coefficients, "estimate"), rtol=1e-5)


def test_alpha_moves_the_elastic_net_from_ridge_to_lasso():
    rows, r = fixture("regression")
    assert fit("elastic_net", rows, alpha=1).result.lambda_min == pytest.approx(r["lasso"]["lambda_min"])
    assert fit("elastic_net", rows, alpha=0).result.lambda_min == pytest.approx(r["ridge"]["lambda_min"])


def test_kept_and_dropped_predictors_and_their_sizes():
    found = fit("lasso", sparse(), **{"lambda": 0.3}).result
    assert [(entry.variable, entry.direction) for entry in found.kept] == [("x0", "up"), ("x1", "down")]
    assert (len(found.dropped), found.terms, found.terms_kept) == (10, 12, 2)
    assert found.kept[0].size == pytest.approx(found.kept[0].step * found.coefficients[1].estimate)


@pytest.mark.parametrize("classes", [0, 2])
def test_shortening_the_path_of_a_large_problem_costs_little(monkeypatch, classes):
    def held_out_loss(rows):
        found = fit("lasso", rows)
        held = np.concatenate([fold.held for fold in rows.folds])
        return found.result, rows.sample.losses(np.concatenate(found.held_out), held).mean()

    whole, whole_loss = held_out_loss(sparse(500, 100, classes))
    monkeypatch.setattr(Problem, "is_large", True)
    short, short_loss = held_out_loss(sparse(500, 100, classes))
    assert short.shortened
    assert short.path.lambdas[-1] > 3 * whole.path.lambdas[-1]
    assert short_loss == pytest.approx(whole_loss, rel=0.01)


def test_sampling_keeps_a_rare_class_and_its_share():
    y = np.arange(10_000) < 30
    sample = training({"x": np.arange(10_000)}, y, classes=2).sample
    rows, weights = folds.thin(sample, np.arange(10_000), 1000)
    assert len(rows) < 1100
    assert y[rows].sum() == 30
    assert (weights.sum(), weights @ y[rows]) == pytest.approx((1, 0.003))


@given(st.integers(2, 120))
def test_polynomial_contrasts_are_orthonormal_and_end_rising(levels):
    contrasts = polynomial_contrasts(levels)
    assert_allclose(contrasts.T @ contrasts, np.eye(contrasts.shape[1]), atol=1e-10)
    assert_allclose(contrasts.sum(axis=0), 0, atol=1e-10)
    assert (contrasts[-1, :10] > 0).all()


@st.composite
def awkward(draw):
    """Few rows, with constant, copied, huge and mostly missing columns, rare levels and rare classes."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows, classes = draw(st.integers(10, 60)), draw(st.sampled_from([0, 0, 2, 4]))
    base = random.normal(size=rows)
    pool = {
        "plain": base,
        "copy": 3 * base + 1,
        "huge": 1e12 + 1e9 * random.normal(size=rows),
        "constant": np.full(rows, 0.1),
        "spike": np.arange(rows) == 0,
        "factor": np.minimum(random.geometric(0.6, rows) - 1, 4),
        "order": random.integers(0, 5, rows),
    }
    names = draw(st.lists(st.sampled_from(list(pool)), min_size=1, unique=True))
    lost = {name: random.random(rows) < draw(st.sampled_from([0, 0, 0.2, 0.9])) for name in names}
    y = base + draw(st.sampled_from([0, 1])) * random.normal(size=rows)
    if classes:
        y = (
            np.minimum(np.argsort(np.argsort(-y)), classes - 1)
            if draw(st.booleans())
            else np.argsort(np.argsort(y)) * classes // rows
        )
    factors = {"factor": ("categorical", tuple("abcde")), "order": ("ordered", tuple("abcde"))}
    return training({name: np.where(lost[name], np.nan, pool[name]) for name in names}, y, factors, classes)


@pytest.mark.filterwarnings("error")
@given(awkward())
def test_awkward_tables_give_finite_predictions_and_no_warning(rows):
    for key in KEYS:
        try:
            found = fit(key, rows, workshop=False)
        except Skipped:
            continue
        assert np.isfinite(np.concatenate([*found.held_out, found.predict(rows.sample.x)])).all()


@given(awkward())
def test_combining_equals_multiplying_the_matrix(rows):
    design = Design.learn(rows.sample.take(rows.folds[0].train))
    coefficients = np.random.default_rng(0).normal(size=(2, len(design)))
    assert len(design.terms) == len(design.owners) == len(design)
    assert_allclose(design.combine(coefficients, rows.sample.x), coefficients @ design.matrix(rows.sample.x), atol=1e-2)
