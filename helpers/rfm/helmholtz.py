"""The chapter's equation u″ + k²u = cos kx (§3), and its closed form."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from helpers.errors import AccuracyError
from helpers.inputs import Array, as_real
from helpers.language import say
from helpers.rfm.ode import Coefficient, Condition, Cosine, LinearODE
from helpers.rfm.solution import Solution


def helmholtz(
    k: float,
    *,
    g: Coefficient | None = None,
    interval: tuple[float, float] = (0, 1),
    conditions: Sequence[Condition] | None = None,
) -> LinearODE:
    """Return the problem u″ + k²u = g. By default g = cos kx, and u = 0 at both ends."""
    k = as_real(k, "k")
    source = Cosine(k) if g is None else g
    return LinearODE(a0=k * k, g=source, interval=interval, conditions=conditions)


def helmholtz_exact(
    k: float,
    *,
    interval: tuple[float, float] = (0, 1),
    conditions: Sequence[Condition] | None = None,
) -> Solution:
    """Return the closed-form solution of u″ + k²u = cos kx, callable like any other.

    Raises
    ------
    AccuracyError
        At resonance, where there is no unique solution.
    """
    problem = helmholtz(k, interval=interval, conditions=conditions)
    left, right = problem.interval
    length = min(right - left, 1 / abs(k)) if k else right - left  # over which u changes
    rows = []
    for condition in problem.conditions:
        values, slopes = (waves(k, left, np.array(condition.x), order) for order in (0, 1))
        row = condition.alpha * values + condition.beta * slopes - [0, 0, condition.value]
        rows.append(row / (abs(condition.alpha) + abs(condition.beta) / length))
    A, y = np.array(rows)[:, :2], -np.array(rows)[:, 2]
    if abs(np.linalg.det(A)) / length < 1e-14 * (1 + abs(k) * (right - left)):
        raise AccuracyError(
            say(
                "k = {:.6g} is at resonance on {}: a free wave meets both conditions, so the "
                "solution is not unique or does not exist. Change k, the interval or a condition.",
                k,
                problem.interval,
            )
        )
    return ClosedForm(problem.interval, k, np.append(np.linalg.solve(A, y), 1))


def waves(k: float, left: float, x: Array, derivative: int) -> Array:
    """Return the free waves cos ks and sin(ks)/k, and the driven s sin(kx)/2k, for s = x − left."""
    s = x - left
    cos_s, cos_x = np.cos(k * s), np.cos(k * x)
    sin_s, sin_x = (np.sin(k * s) / k, np.sin(k * x) / k) if k else (s, x)
    if derivative == 0:
        return np.stack([cos_s, sin_s, s * sin_x / 2], axis=-1)
    if derivative == 1:
        return np.stack([-k * k * sin_s, cos_s, (sin_x + s * cos_x) / 2], axis=-1)
    return np.multiply.outer(cos_x, [0, 0, 1]) - k * k * waves(k, left, x, 0)


@dataclass(eq=False, repr=False)
class ClosedForm(Solution):
    """A combination of the three `waves`."""

    k: float
    amplitudes: Array

    def evaluate(self, x: Array, derivative: int) -> Array:
        return waves(self.k, self.interval[0], x, derivative) @ self.amplitudes
