"""The notes' method (§2.3): one network, one least-squares solve."""

from dataclasses import dataclass

import numpy as np

from helpers.errors import AccuracyError
from helpers.inputs import Array, as_count
from helpers.language import say
from helpers.least_squares import solve_svd
from helpers.rfm.adaptive.basis import T_COARSE
from helpers.rfm.adaptive.mesh import PatchLimitError, map_to_patches
from helpers.rfm.adaptive.solver import solve_rfm
from helpers.rfm.features import RandomFeatures
from helpers.rfm.ode import LinearODE, as_problem
from helpers.rfm.solution import Network, distance

MAX_ENTRIES = 5 * 10**7  # of the collocation matrix
CUTOFF = 1e-15  # lesson 06's: singular values below this part of the largest are rounding error
MAX_RESIDUAL = 1e-4  # features that leave more than this do not resolve the solution
MAX_ERROR = 1e-3  # a plot cannot show less
REFERENCE_TOLERANCE = 1e-6  # of the solution by `solve_rfm` that u is compared with
UNIFORM_TEST_POINTS = 2001  # at which they are compared, in addition to points on every patch
REMEDY = say(
    "Use features that vary as fast as the solution (a larger weight_range, with "
    'activation="sin" or centred_in=interval), more features and points, or solve_rfm. '
    "verify=False returns the failed solution."
)


@dataclass(eq=False, repr=False)
class Collocation(Network):
    """A network whose c solves Ac ≈ y, with ‖Ac − y‖/‖y‖ and A's rank and singular values."""

    relative_residual: float
    rank: int
    singular_values: Array


def solve_collocation(
    problem: LinearODE,
    features: RandomFeatures,
    *,
    n_points: int | None = None,
    verify: bool = True,
) -> Collocation:
    """Solve a differential equation with one set of features on the whole interval.

    Parameters
    ----------
    problem : LinearODE
    features : RandomFeatures
    n_points : int, optional
        How many evenly spaced points the equation is imposed at. The default is two per feature.
    verify : bool
        False returns the solution however bad it is.

    Raises
    ------
    AccuracyError
        If the problem is resonant, the relative residual passes 1e-4, or the solution is more
        than 1e-3 away from that of `solve_rfm`, which sees narrow sources.
    """
    rows = collocation_rows(problem, features, n_points)
    A = rows.matrix(features)
    fit = solve_svd(A, rows.y, rcond=CUTOFF)
    y_norm = np.hypot.reduce(abs(rows.y))  # np.linalg.norm squares y, which can overflow
    residual = float(fit.residual_norm / (y_norm or 1))
    u = Collocation(problem.interval, features, fit.x, residual, fit.rank, fit.singular_values)
    if verify:
        verify_solution(u, problem)
    return u


@dataclass
class Rows:
    """The equation at each point, then the two conditions, each scaled to a size near one.

    Row i reads: the sum over d of factors[d, i] × (derivative d of u at x[i]) = y[i].
    """

    x: Array
    factors: Array
    y: Array

    def matrix(self, features: RandomFeatures) -> Array:
        """Return A: what each feature contributes to each row."""
        A = np.zeros((len(self.x), features.n_features), self.factors.dtype)
        for derivative, factor in enumerate(self.factors):
            used = factor != 0
            A[used] += factor[used, None] * features(self.x[used], derivative)
        return A


def collocation_rows(problem: LinearODE, features: RandomFeatures, n_points: int | None) -> Rows:
    """Return the rows that one network on the whole interval has to satisfy."""
    left = as_problem(problem).interval[0]
    if not isinstance(features, RandomFeatures) or features.dim != 1:
        raise TypeError(f"features must be RandomFeatures with dim=1, not {features!r}")
    n_points = 2 * features.n_features if n_points is None else n_points
    n_points = as_count(n_points, "n_points", maximum=MAX_ENTRIES // features.n_features)
    # Midpoints of equal cells: a coefficient may be infinite at an end.
    x = left + problem.length * (np.arange(n_points) + 0.5) / n_points
    a2, a1, a0 = problem.operator(x)
    equation = np.array(np.broadcast_arrays(a0, a1, a2, problem.source(x)))
    conditions = [(item.alpha, item.beta, 0, item.value) for item in problem.conditions]
    table = np.hstack([equation, np.transpose(conditions)])
    # For the Helmholtz equation on [0, 1], this divides its rows by max(1, k²).
    table /= np.max(abs(table[:3]) / problem.length ** np.arange(3)[:, None], axis=0)
    return Rows(np.append(x, [item.x for item in problem.conditions]), table[:3], table[3])


def verify_solution(u: Collocation, problem: LinearODE) -> None:
    """Raise `AccuracyError` unless u has a small residual and agrees with `solve_rfm`.

    A small residual is not enough: it says nothing at or near resonance, nor between the points.
    """
    try:
        reference = solve_rfm(problem, tol=REFERENCE_TOLERANCE)
    except (AccuracyError, PatchLimitError) as error:
        raise AccuracyError(
            say(
                "This solution cannot be verified, because solve_rfm refuses the problem: {}", error
            )
        ) from None
    if u.relative_residual > MAX_RESIDUAL:
        raise AccuracyError(
            say(
                "The features cannot resolve this solution: the relative residual is {:.1e}, and "
                "{} of the {} features are numerically independent. {}{}",
                u.relative_residual,
                u.rank,
                len(u.c),
                problem.describe_nonsmooth_terms(u),
                REMEDY,
            )
        )
    x = np.append(
        np.linspace(*problem.interval, UNIFORM_TEST_POINTS),
        map_to_patches(reference.edges[:-1], reference.widths, T_COARSE),
    )
    relative_error = distance(reference(x), u(x))
    if not relative_error <= MAX_ERROR:
        raise AccuracyError(
            say(
                "The residual is small, yet a second solve, by solve_rfm, differs from this one by "
                "{:.1e} of its size. {}{}",
                relative_error,
                problem.describe_nonsmooth_terms(u),
                REMEDY,
            )
        )
