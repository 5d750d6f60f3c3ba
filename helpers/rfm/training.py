"""The deep learning route (§2.1): descend on c, w and b, with the loss of `solve_collocation`."""

__lazy_modules__ = ["scipy.linalg"]

from copy import copy
from dataclasses import dataclass

import numpy as np
from scipy.linalg import norm

from helpers.errors import AccuracyError
from helpers.inputs import Array, as_count, as_real
from helpers.language import get_language, say, translate
from helpers.progress import progress
from helpers.rfm.collocation import Rows, collocation_rows
from helpers.rfm.features import ACTIVATIONS, RandomFeatures
from helpers.rfm.ode import LinearODE
from helpers.rfm.solution import Network

MAX_STEPS = 10**6
MAX_WORK = 10**12  # steps × rows × features: some hours
MAX_SNAPSHOTS = 50


@dataclass(eq=False, repr=False)
class Trained(Network):
    """A network where training stopped, which need not be near the solution.

    `losses[t]` is ‖Ac − y‖²/‖y‖² after t steps, and `relative_residual` is the square root of the
    last. `snapshots` maps up to 50 step counts, from 0 to the last, to the network at that step.
    """

    relative_residual: float
    losses: Array
    snapshots: dict[int, Network]

    def __repr__(self) -> str:
        steps = len(self.losses) - 1
        text = say(
            "<Network after {:,} steps: relative residual {:.1e}>", steps, self.relative_residual
        )
        return translate(text, get_language())


def train_network(
    problem: LinearODE,
    features: RandomFeatures,
    *,
    steps: int,
    learning_rate: float = 0.03,
    n_points: int | None = None,
) -> Trained:
    """Train c, w and b by Adam, on every row at every step. Read the result's `relative_residual`.

    Parameters
    ----------
    problem : LinearODE
        Real or complex.
    features : RandomFeatures
        Where w and b start; they are left unchanged. c starts at zero.
    steps : int
        At most 10⁶, and steps × rows × features at most 10¹².
    learning_rate : float
        Of the first step. It falls linearly towards zero, so that the parameters settle.
    n_points : int, optional
        As in `solve_collocation`.

    Raises
    ------
    AccuracyError
        If the loss overflows. A loss that merely stays large is returned, to be studied.
    """
    rows = collocation_rows(problem, features, n_points)
    most = min(MAX_STEPS, MAX_WORK // (len(rows.x) * features.n_features))
    steps = as_count(steps, "steps", maximum=most)
    if as_real(learning_rate, "learning_rate") <= 0:
        raise ValueError(f"learning_rate must be positive, not {learning_rate}")
    # Adam's steps have an absolute size, so y and c are measured in units of a typical y.
    unit = norm(rows.y) / np.sqrt(len(rows.y)) or 1
    rows.y = rows.y / unit

    theta = np.array([np.zeros(features.n_features, rows.y.dtype), features.w[:, 0], features.b])
    mean, mean_square = np.zeros_like(theta), np.zeros(theta.shape)
    kept = {0, *np.geomspace(1, steps, MAX_SNAPSHOTS - 1).round()}
    losses, snapshots = np.empty(steps + 1), {}
    with np.errstate(over="ignore", invalid="ignore"):  # reported below, with its remedy
        for t in progress(range(steps + 1), "Training"):
            c, w, b = theta[0], theta[1].real, theta[2].real
            losses[t], gradient = loss_and_gradient(rows, features.activation, c, w, b)
            if not np.isfinite(losses[t]):
                raise AccuracyError(
                    say("Training diverged at step {}: lower the learning_rate.", t)
                )
            if t in kept:
                moved = copy(features)
                moved.w, moved.b = w[:, None].copy(), b.copy()
                snapshots[t] = Network(problem.interval, moved, unit * c)
            mean += 0.1 * (gradient - mean)
            mean_square += 0.001 * (abs(gradient) ** 2 - mean_square)
            size = np.sqrt(mean_square / (1 - 0.999 ** (t + 1))) + 1e-8
            theta -= learning_rate * (1 - t / steps) * mean / (1 - 0.9 ** (t + 1)) / size
    last = snapshots[steps]
    return Trained(
        last.interval, last.features, last.c, float(losses[-1] ** 0.5), losses, snapshots
    )


def loss_and_gradient(
    rows: Rows, activation: str, c: Array, w: Array, b: Array
) -> tuple[float, Array]:
    """Return the mean of |Ac − y|², and its gradients in c, w and b as the rows of one array."""
    sigma = ACTIVATIONS[activation](np.outer(rows.x, w) + b, range(4))
    orders = [d for d in range(3) if rows.factors[d].any()]
    r = sum(rows.factors[d] * (sigma[d] @ (w**d * c)) for d in orders) - rows.y
    by_c = by_w = by_b = np.zeros_like(c)
    for d in orders:  # the chain rule, on the term c wᵈ σ⁽ᵈ⁾(wx + b)
        weights = r.conj() * rows.factors[d]
        same = weights @ sigma[d]
        by_c = by_c + w**d * same
        by_w = by_w + w**d * ((weights * rows.x) @ sigma[d + 1]) + d * w ** max(d - 1, 0) * same
        by_b = by_b + w**d * (weights @ sigma[d + 1])
    gradient = np.array([by_c.conj(), (c * by_w).real, (c * by_b).real])
    return np.vdot(r, r).real / len(r), 2 / len(r) * gradient
