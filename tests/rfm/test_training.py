import numpy as np
import pytest
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal

from helpers import (
    AccuracyError,
    LinearODE,
    RandomFeatures,
    dirichlet,
    helmholtz,
    neumann,
    robin,
    train_network,
)
from helpers.rfm.collocation import collocation_rows
from helpers.rfm.features import ACTIVATIONS
from helpers.rfm.training import loss_and_gradient

X = np.linspace(0, 1, 101)
ABSORBING = helmholtz(5, g=0, conditions=[dirichlet(0, 1), robin(1, -5j, 1, 0)])
PROBLEMS = {
    "helmholtz": helmholtz(3),
    "variable": LinearODE(
        a2=lambda x: 2 + x,
        a1=np.cos,
        a0=-3,
        g=np.exp,
        interval=(-1, 2),
        conditions=[neumann(-1, 2), robin(2, 1, 3, -1)],
    ),
    "complex": ABSORBING,
}


def waves(k):
    return RandomFeatures(30, activation="sin", weight_range=1.5 * k + 5, centred_in=(0, 1))


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("name", PROBLEMS)
def test_gradient_matches_finite_differences_of_the_collocation_loss(name, activation):
    features = RandomFeatures(4, activation=activation)
    rows = collocation_rows(PROBLEMS[name], features, 9)
    c, w, b, imaginary = np.random.default_rng(1).normal(size=(4, 4))
    w[0] = 0  # where a careless w ** (d - 1) divides by zero
    theta = np.array([c + 1j * imaginary if name == "complex" else c, w, b])

    def loss(theta):
        features.w, features.b = theta[1].real[:, None], theta[2].real
        return np.mean(abs(rows.matrix(features) @ theta[0] - rows.y) ** 2)

    expected = np.zeros(theta.shape, complex)
    for index in np.ndindex(theta.shape):
        for direction in (1, 1j) if name == "complex" else (1,):
            h = np.zeros_like(theta)
            h[index] = 1e-6 * direction
            expected[index] += direction * (loss(theta + h) - loss(theta - h)) / 2e-6
    value, gradient = loss_and_gradient(rows, activation, theta[0], w, b)
    assert value == pytest.approx(loss(theta), rel=1e-12)
    assert_allclose(gradient, expected, atol=1e-7 * norm(expected))


@pytest.mark.parametrize(
    ("problem", "features", "exact"),
    [
        (helmholtz(1), RandomFeatures(30), (X - 1) * np.sin(X) / 2),
        (helmholtz(10), waves(10), (X - 1) * np.sin(10 * X) / 20),
        (ABSORBING, waves(5), np.exp(5j * X)),
    ],
)
def test_training_approaches_the_closed_form(problem, features, exact):
    u = train_network(problem, features, steps=1000)
    assert norm(u(X) - exact) < 0.03 * norm(exact)


def test_snapshots_have_the_losses_recorded_for_them():
    problem, features = PROBLEMS["variable"], RandomFeatures(8)
    u = train_network(problem, features, steps=600, n_points=25)
    rows = collocation_rows(problem, features, 25)
    assert len(u.losses) == 601
    assert 20 < len(u.snapshots) <= 50
    assert (min(u.snapshots), max(u.snapshots)) == (0, 600)
    for step, network in u.snapshots.items():
        residual = norm(rows.matrix(network.features) @ network.c - rows.y) / norm(rows.y)
        assert u.losses[step] == pytest.approx(residual**2)
    assert u.relative_residual == pytest.approx(residual)
    assert_array_equal(u(X), u.snapshots[600](X))


def test_w_and_b_are_trained_on_a_copy():
    features, original = RandomFeatures(8), RandomFeatures(8)
    u = train_network(helmholtz(2), features, steps=5)
    for start in (features, u.snapshots[0].features):
        assert_array_equal(start.w, original.w)
        assert_array_equal(start.b, original.b)
    assert (u.features.w != original.w).all()
    assert (u.features.b != original.b).all()


def test_the_first_adam_step_has_the_size_of_the_learning_rate():
    problem, features = helmholtz(2), RandomFeatures(8)
    y = collocation_rows(problem, features, None).y
    u = train_network(problem, features, steps=1, learning_rate=0.25)
    assert_allclose(abs(u.c), 0.25 * np.sqrt(np.mean(y**2)), rtol=1e-4)


@pytest.mark.parametrize("scale", [0, 1e-200, 1e200])
def test_the_units_of_the_source_do_not_matter(scale):
    plain, scaled = (
        train_network(helmholtz(2, g=g), RandomFeatures(8), steps=20) for g in (1, scale)
    )
    assert_allclose(scaled(X), scale * plain(X), rtol=1e-6)


def test_a_failed_training_says_how_far_off_it_is():
    u = train_network(helmholtz(100), RandomFeatures(60), steps=50)
    assert u.relative_residual > 0.9
    assert f"50 steps: relative residual {u.relative_residual:.1e}" in repr(u)


@pytest.mark.filterwarnings("error")
def test_divergence_is_an_accuracy_error():
    with pytest.raises(AccuracyError, match="lower the learning_rate"):
        train_network(helmholtz(1), RandomFeatures(8), steps=9, learning_rate=1e200)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"problem": 10}, TypeError, "problem"),
        ({"features": 50}, TypeError, "features"),
        ({"features": RandomFeatures(5, dim=2)}, TypeError, "dim=1"),
        ({"steps": 0}, ValueError, "steps"),
        ({"steps": 1e3}, TypeError, "steps"),
        ({"steps": 10**7}, ValueError, "limit"),
        ({"steps": 10**6, "features": RandomFeatures(2000)}, ValueError, "limit"),
        ({"n_points": 10**9}, ValueError, "n_points"),
        ({"learning_rate": 0}, ValueError, "learning_rate"),
        ({"learning_rate": np.nan}, ValueError, "learning_rate"),
    ],
)
def test_bad_input_is_named(change, error, message):
    arguments = {"problem": helmholtz(1), "features": RandomFeatures(5), "steps": 3}
    with pytest.raises(error, match=message):
        train_network(**arguments | change)
