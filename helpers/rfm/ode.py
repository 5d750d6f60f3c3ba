"""Linear second-order equations and their end conditions."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from helpers.inputs import Array, as_array, as_interval, as_real
from helpers.language import joined, say
from helpers.rfm.scan import NonsmoothPoints, find_nonsmooth_points

RESIDUAL_GRID_SIZE = 1000
MIN_STEP_RATIO = 0.1  # the residual's change in one scan step, over its maximum on that grid
MAX_SPIKE_FRACTION = 0.5  # of the interval: data that are nonsmooth on more have no one position
type Coefficient = complex | Callable[[Any], Any]

NOT_UNIQUE = say(
    "The problem is at resonance, or within rounding error of it: a free wave (a solution with "
    "g = 0) can be added to u and leave both conditions as they are, so the solution is not unique "
    "or does not exist. Change k or another coefficient, the interval, or a condition."
)


@dataclass(frozen=True)
class Cosine:
    """The function cos kx. It has no jump or spike, so the solvers do not scan it."""

    k: float

    def __call__(self, x: Array) -> Array:
        return np.cos(self.k * x)


@dataclass(frozen=True)
class Condition:
    """The requirement alpha u + beta du/dx = value, at the point x."""

    x: float
    alpha: complex
    beta: complex
    value: complex

    def __str__(self) -> str:
        return f"{self.equation()} at x = {self.x:g}"

    def equation(self) -> str:
        terms = [(self.alpha, "u"), (self.beta, "u'")]
        left = " + ".join(name if c == 1 else f"({c:g}) {name}" for c, name in terms if c)
        return f"{left} = {self.value:g}"


def robin(x: float, alpha: complex, beta: complex, value: complex) -> Condition:
    """Require alpha u(x) + beta u′(x) = value. At either end, u′ means du/dx."""
    alpha, beta = as_number(alpha, "alpha"), as_number(beta, "beta")
    if alpha == beta == 0:
        raise ValueError("alpha and beta are both zero, so the condition says nothing about u")
    return Condition(as_real(x, "x"), alpha, beta, as_number(value, "value"))


def dirichlet(x: float, value: complex) -> Condition:
    """Require u(x) = value."""
    return robin(x, 1, 0, value)


def neumann(x: float, slope: complex) -> Condition:
    """Require u′(x) = slope."""
    return robin(x, 0, 1, as_number(slope, "slope"))


class LinearODE:
    """The problem a2 u″ + a1 u′ + a0 u = g on an interval, with two conditions.

    Parameters
    ----------
    a2, a1, a0, g : number or function of x
        Real or complex.
    interval : (left, right)
    conditions : two of `dirichlet`, `neumann` and `robin`, optional
        Each at either end, so two at one end are initial values. None means u = 0 at both ends.
    """

    def __init__(
        self,
        *,
        a2: Coefficient = 1,
        a1: Coefficient = 0,
        a0: Coefficient = 0,
        g: Coefficient = 0,
        interval: tuple[float, float] = (0, 1),
        conditions: Sequence[Condition] | None = None,
    ) -> None:
        self.a2, self.a1, self.a0, self.g = (
            as_coefficient(term, name)
            for name, term in {"a2": a2, "a1": a1, "a0": a0, "g": g}.items()
        )
        self.interval = as_interval(interval)
        self.length = self.interval[1] - self.interval[0]
        if conditions is None:
            conditions = [dirichlet(end, 0) for end in self.interval]
        if not isinstance(conditions, Sequence) or not all(
            isinstance(condition, Condition) for condition in conditions
        ):
            raise TypeError("conditions must be a list such as [dirichlet(0, 1), neumann(1, 0)]")
        if len(conditions) != 2:
            raise ValueError(f"conditions must hold exactly two, not {len(conditions)}")
        self.conditions = tuple(sorted(map(self._at_end, conditions), key=lambda each: each.x))

    def _at_end(self, condition: Condition) -> Condition:
        end = min(self.interval, key=lambda end: abs(end - condition.x))
        if abs(end - condition.x) > rounding_gap(self.interval):
            raise ValueError(f"conditions: x = {condition.x} is not an end of {self.interval}")
        return Condition(end, condition.alpha, condition.beta, condition.value)

    def marching_direction(self) -> int:
        """Return 1 if both conditions are at the left end, −1 if both are at the right, or 0."""
        first, second = self.conditions
        return (first.x == self.interval[0]) - (second.x == self.interval[1])

    def terms(self) -> dict[str, Coefficient]:
        return {"a2": self.a2, "a1": self.a1, "a0": self.a0, "g": self.g}

    def operator(self, x: Array) -> tuple[Array, Array, Array]:
        """Return a2, a1 and a0 at the points x. A constant comes back as one number."""
        a2 = sample(self.a2, x, "a2")
        if not a2.all() or (a2.ndim and np.isrealobj(a2) and a2.min() < 0 < a2.max()):
            raise ValueError("a2 must not be zero or change sign inside the interval")
        return a2, sample(self.a1, x, "a1"), sample(self.a0, x, "a0")

    def source(self, x: Array) -> Array:
        """Return g at the points x."""
        return sample(self.g, x, "g") if callable(self.g) else np.full(x.shape, self.g)

    def scan_terms(self, *, ignore_tails: bool = False) -> dict[str, NonsmoothPoints]:
        """Return the points around the jumps and spikes of each term that has any, by its name."""

        def scan_term(name: str, term: Coefficient) -> NonsmoothPoints:
            return find_nonsmooth_points(
                lambda X: sample(term, X[:, 0], name), [self.interval], ignore_tails=ignore_tails
            )

        scans = {
            name: scan_term(name, term)
            for name, term in self.terms().items()
            if callable(term) and not isinstance(term, Cosine)
        }
        return {name: scan for name, scan in scans.items() if len(scan.points)}

    def describe_nonsmooth_terms(self, u: Callable[[Array, int], Array]) -> str:
        """Return a sentence for each term whose jump or spike is prominent in the residual of u."""

        def compute_residuals(x: Array) -> Array:
            a2, a1, a0 = self.operator(x)
            return a2 * u(x, 2) + a1 * u(x, 1) + a0 * u(x, 0) - self.source(x)

        sentences = []
        grid = np.linspace(*self.interval, RESIDUAL_GRID_SIZE)[1:-1]
        for name, (points, spacing) in self.scan_terms(ignore_tails=True).items():
            x = points[:, 0]
            next_x = np.minimum(x + spacing * self.length, x.max())
            residuals = compute_residuals(x)
            max_step = abs(compute_residuals(next_x) - residuals).max()
            is_cause = max_step >= MIN_STEP_RATIO * abs(compute_residuals(grid)).max()
            if not is_cause or spacing.sum() > MAX_SPIKE_FRACTION:
                continue
            x = x[abs(residuals).argmax()]
            x = round(x, 3 - math.floor(math.log10(self.length))) + 0  # so that −0 is shown as 0
            sentences.append(say("{} changes rapidly near x = {:.12g}. ", name, x))
        return joined(sentences, "")

    def __repr__(self) -> str:
        terms = self.terms().items()
        shown = (f"{name}={'<function>' if callable(term) else term}" for name, term in terms)
        return f"LinearODE({', '.join(shown)}, interval={self.interval})"


def as_problem(problem: object) -> LinearODE:
    """Return `problem` if it is one."""
    if not isinstance(problem, LinearODE):
        raise TypeError(f"problem must be a LinearODE, such as helmholtz(10), not {problem!r}")
    return problem


def as_coefficient(term: Coefficient, name: str) -> Coefficient:
    """Return `term` if it is a number, or a function of x alone."""
    if not callable(term):
        return as_number(term, name)
    if inspect.isfunction(term) and term.__code__.co_argcount - len(term.__defaults__ or ()) > 1:
        raise TypeError(
            f"{name} must be a function of x alone, not of {inspect.signature(term)}. An equation "
            "that is nonlinear in u needs solve_pde."
        )
    return term


def as_number(value: Any, name: str) -> complex:
    """Return `value` as one finite real or complex number."""
    number = as_array(value, name)
    if number.ndim:
        raise TypeError(f"{name} must be one number, not an array of shape {number.shape}")
    return number.item()


def free_wave_rates(a2: Array, a1: Array, a0: Array) -> Array:
    """Return the two λ for which exp(λx) solves the equation with g = 0, along a new first axis.

    They are the roots of a2 λ² + a1 λ + a0. An imaginary part turns, and a real part grows.
    """
    mean, product = -a1 / (2 * a2), a0 / a2
    spread = np.sqrt(mean * mean - product + 0j)
    return np.array([mean + spread, mean - spread])


def rounding_gap(interval: tuple[float, float]) -> float:
    """Return how far rounding alone can put a point from an end of the interval."""
    return 4 * math.ulp(max(map(abs, interval)))


def sample(term: Coefficient, x: Array, name: str) -> Array:
    """Evaluate a coefficient, whether it was written for arrays or for one number at a time."""
    if not callable(term):
        return np.asarray(term)
    # np.where computes both branches, so a warning here need not concern the result.
    with np.errstate(all="ignore"):
        try:
            values = term(x.flatten())
        except TypeError, ValueError:  # math.cos, or an `if` on x
            values = None
        if np.shape(values) != (x.size,):
            values = [term(point) for point in x.ravel()]
    values = np.asarray(values)
    if values.shape != (x.size,) or values.dtype.kind not in "biufc":
        raise TypeError(f"{name} must return one number for each x, not {values[0]!r}")
    finite = np.isfinite(values)
    if not finite.all():
        raise ValueError(f"{name} is NaN or infinite at x = {x.flat[finite.argmin()]:.6g}")
    return values.astype(np.result_type(values, float), copy=False).reshape(x.shape)
