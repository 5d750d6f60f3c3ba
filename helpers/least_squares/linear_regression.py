"""Linear regression (§1.1), with standard errors and R²."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from helpers.errors import AccuracyError
from helpers.inputs import (
    Array,
    as_array,
    as_new_rows,
    as_rows,
    column_names,
    per_column,
    require_same_order,
)
from helpers.language import get_language, joined, say, translate
from helpers.least_squares.minimum_norm import find_column_dependencies, solve_minimum_norm
from helpers.least_squares.refinement import refine_solution
from helpers.least_squares.scaled_problem import ScaledProblem
from helpers.least_squares.scaling import (
    compute_column_norms,
    compute_norm_exponents,
    scale_by_power_of_2,
)
from helpers.least_squares.solvers import back_substitute, lstsq
from helpers.least_squares.stiff import eliminate_by_weight
from helpers.least_squares.textbook import svd_kernel
from helpers.machine import EPS

# Beyond this multiple of a column's largest magnitude, a slope fitted to noise dominates the
# prediction.
MAX_EXTRAPOLATION_RATIO = 1e6
MIN_T_STATISTIC = 10  # a slope this many standard errors from zero is not fitted to noise
# A column treated as 2⁶⁰⁰ times larger than the others contributes almost 0 to the solution norm.
INTERCEPT_EXPONENT_OFFSET = 600
MIN_ORDINARY_WEIGHT = 1e-4  # relative to the largest; a smaller weight makes the problem stiff
NON_FINITE_STDERR_LABELS = {"inf": say("not determined"), "nan": say("unknown")}


@dataclass(frozen=True, eq=False, repr=False)
class LinearFit:
    """The model y ≈ X @ coef + intercept. A 2-D y adds a last axis to each result.

    Attributes
    ----------
    coef, stderr : arrays with one entry per feature
    intercept, intercept_stderr : float
        Both are 0 in a model without an intercept. A standard error is infinite if the data do
        not determine that coefficient, and NaN if no degrees of freedom remain to estimate the
        noise.
    rank : int
        The rank of the design matrix, including its column of ones.
    residual_norm : float
        The norm of the residual, with each entry divided by its `sigma`.
    r_squared : float
        Uncentred without an intercept. NaN if the total sum of squares is zero.
    """

    coef: Array
    stderr: Array
    intercept: Any
    intercept_stderr: Any
    rank: int
    residual_norm: Any
    r_squared: Any
    has_intercept: bool
    feature_names: list[Any] | None
    max_magnitudes: Array  # the largest absolute value in each column of the training X

    def get_feature_labels(self) -> list[str]:
        """Return the column names of X as strings, or x1, x2, ... if it had none."""
        if self.feature_names:
            return [str(name) for name in self.feature_names]
        return [f"x{j + 1}" for j in range(len(self.coef))]

    def predict(self, X: ArrayLike) -> Array:
        """Return the prediction for each row of X. A data frame's columns are matched by name."""
        feature_count = len(self.coef)
        X = as_new_rows(X, feature_count, self.feature_names)
        is_significant = abs(self.coef) >= MIN_T_STATISTIC * self.stderr
        is_significant = is_significant.reshape(feature_count, -1).all(axis=1)
        for j in np.flatnonzero(~is_significant & (self.max_magnitudes > 0)):
            magnitude = abs(X[:, j]).max(initial=0)
            if magnitude / MAX_EXTRAPOLATION_RATIO > self.max_magnitudes[j]:
                raise AccuracyError(
                    say(
                        "column {} of X reaches magnitude {:.3g}, but only {:.3g} in the training "
                        "data, and its slope is not known to be {} standard errors from zero. If "
                        "its training values are rounding error, drop the column and refit.",
                        self.get_feature_labels()[j],
                        magnitude,
                        self.max_magnitudes[j],
                        MIN_T_STATISTIC,
                    )
                )
        return X @ self.coef + self.intercept

    def __repr__(self) -> str:
        feature_count, labels = len(self.coef), self.get_feature_labels()
        if self.has_intercept:
            labels.append("intercept")
        width = max(map(len, labels))
        all_estimates = np.vstack([self.coef.reshape(feature_count, -1), self.intercept])
        all_stderrs = np.vstack([self.stderr.reshape(feature_count, -1), self.intercept_stderr])
        sections = []  # a table for each column of y
        for estimates, stderrs, r_squared in zip(
            all_estimates.T, all_stderrs.T, np.ravel(self.r_squared), strict=True
        ):
            lines = [say("{}        estimate      std. error", " " * width)]
            for label, estimate, stderr in zip(labels, estimates, stderrs, strict=False):
                stderr_text = NON_FINITE_STDERR_LABELS.get(str(stderr), f"{stderr:.3g}")
                stderr_text = translate(stderr_text, get_language())
                lines.append(f"{label:{width}}  {estimate:14.8g}  {stderr_text:>14}")
            lines.append(say("R-squared {:.6g}, rank {} of {}", r_squared, self.rank, len(labels)))
            sections.append(joined(lines, "\n"))
        if self.rank < len(labels):
            sections.append(say("The columns are dependent: other coefficients fit equally well."))
        return translate(joined(sections, "\n\n"), get_language())


def fit_linear(
    X: ArrayLike, y: ArrayLike, *, sigma: ArrayLike | None = None, intercept: bool = True
) -> LinearFit:
    """Fit y ≈ X @ coef + intercept by least squares.

    Parameters
    ----------
    X : array-like of shape (m,) or (m, features)
    y : array-like of shape (m,) or (m, k)
    sigma : float or array-like of shape (m,), optional
        The absolute standard deviation of each y. By default all are equal, and estimated from
        the residual.
    intercept : bool

    Returns
    -------
    LinearFit
        If the features are linearly dependent, `coef` is the solution of minimum norm.
    """
    feature_names = column_names(X)
    require_same_order(X, "X", sigma, "sigma")
    require_same_order(y, "y", sigma, "sigma")
    X, y, y_is_1d = as_rows(X, y, "X")
    m, feature_count = X.shape
    weights, min_sigma = (np.ones((m, 1)), 1.0) if sigma is None else compute_weights(sigma, m)
    A = np.hstack([X, np.ones((m, 1))]) if intercept else X.copy()
    is_stiff = weights.min() < MIN_ORDINARY_WEIGHT and A.any()
    solve = solve_stiff if is_stiff else solve_weighted
    x, covariance_factor, residual_norm, rank, is_identifiable = solve(A, y, weights, feature_count)

    if sigma is None:
        noise = residual_norm / ((m - rank) ** 0.5 or np.nan)
    else:
        noise = np.full(y.shape[1], min_sigma)
    stderr = np.outer(compute_column_norms(covariance_factor.T), noise)
    stderr[~is_identifiable] = np.inf
    if not intercept:  # append a row of zeros as the intercept and its standard error
        x, stderr = (np.pad(array, [(0, 1), (0, 0)]) for array in (x, stderr))
    null_norm = compute_null_residual_norm(y, weights, intercept)
    r_squared = (1 - (residual_norm / np.where(null_norm > 0, null_norm, np.nan)) ** 2).clip(min=0)
    return LinearFit(
        coef=per_column(x[:feature_count], y_is_1d),
        stderr=per_column(stderr[:feature_count], y_is_1d),
        intercept=per_column(x[feature_count], y_is_1d),
        intercept_stderr=per_column(stderr[feature_count], y_is_1d),
        rank=rank,
        residual_norm=per_column(residual_norm / min_sigma, y_is_1d),
        r_squared=per_column(r_squared, y_is_1d),
        has_intercept=bool(intercept),
        feature_names=feature_names,
        max_magnitudes=np.array([abs(column).max() for column in X.T]),
    )


class WeightedSolution(NamedTuple):
    """The x that minimises ‖weights * (Ax − y)‖, and what its standard errors need."""

    x: Array
    covariance_factor: Array  # F, where x has the covariance FFᵀ if weights * y has variance 1
    residual_norm: Array
    rank: int
    is_identifiable: Array  # whether the data determine each entry of x uniquely


def solve_stiff(A: Array, y: Array, weights: Array, feature_count: int) -> WeightedSolution:
    """Solve as `solve_weighted` does, for weights of any range.

    With A = LU and y = Lt + r, first find the u that minimises ‖weights * (Lu − r)‖, then solve
    Ux = t + u.
    """
    L, U, t, r = eliminate_by_weight(A, y, weights)
    problem = ScaledProblem(L * weights, r * weights)
    z = back_substitute(problem)
    solution = solve_weighted(U, t + problem.unscale_solution(z), 1.0, feature_count)
    return solution._replace(
        covariance_factor=lstsq(U, compute_covariance_factor(problem)).x,
        residual_norm=scale_by_power_of_2(problem.compute_residual_norm(z), problem.y_exponents),
    )


def solve_weighted(
    A: Array, y: Array, weights: Array | float, feature_count: int
) -> WeightedSolution:
    """Solve for `feature_count` slopes, followed by the intercept if there is one.

    A is multiplied by `weights` in place.
    """
    A *= weights
    problem = ScaledProblem(A, y * weights)
    is_identifiable = np.full(problem.n, problem.rank == problem.n)
    if problem.rank == problem.n:
        z, residual_norm = refine_solution(problem, back_substitute(problem))
    else:
        # Exclude the intercept from the norm that is minimised.
        exponents = problem.A_exponents.copy()
        exponents[feature_count:] = exponents.max() + INTERCEPT_EXPONENT_OFFSET
        z = solve_minimum_norm(problem, problem.truncated_svd_result[0], exponents)
        residual_norm = problem.compute_residual_norm(z)
        # A basis column's coefficient is identifiable if no other column depends on that column.
        basis, W = find_column_dependencies(problem)
        is_identifiable[basis] = np.count_nonzero(W, axis=1) == 1
    # The scaled y has a norm near 1, so these entries contribute less than its rounding error.
    z[abs(z) < EPS / 2] = 0
    return WeightedSolution(
        x=problem.unscale_solution(z),
        covariance_factor=compute_covariance_factor(problem),
        residual_norm=scale_by_power_of_2(residual_norm, problem.y_exponents),
        rank=problem.rank,
        is_identifiable=is_identifiable,
    )


def compute_covariance_factor(problem: ScaledProblem) -> Array:
    """Return R⁺ in the original units. It maps c, whose entries are as noisy as y's, to x."""
    R_pseudoinverse = svd_kernel(problem.R, np.eye(len(problem.R)), problem.rank)[0]
    return scale_by_power_of_2(R_pseudoinverse, -problem.A_exponents[:, None])


def compute_null_residual_norm(y: Array, weights: Array, has_intercept: bool) -> Array:
    """Return the residual norm of the null model, which has no features."""
    exponents = compute_norm_exponents(y)
    y = scale_by_power_of_2(y, -exponents)
    if has_intercept:
        y -= y[weights.argmax()]  # so that a constant y gives exactly zero
        y -= np.average(y, axis=0, weights=weights[:, 0] ** 2)
    return scale_by_power_of_2(compute_column_norms(y * weights), exponents)


def compute_weights(sigma: ArrayLike, m: int) -> tuple[Array, float]:
    """Return the row weights min(sigma) / sigma, which cannot overflow, and min(sigma)."""
    sigma = as_array(sigma, "sigma")
    if sigma.shape not in [(), (m,), (m, 1)]:
        raise ValueError(f"sigma must be a scalar or have shape ({m},), not {sigma.shape}")
    sigma = np.broadcast_to(sigma.reshape(-1, 1), (m, 1))
    invalid_rows = np.flatnonzero((sigma.real <= 0) | (sigma.imag != 0))
    if invalid_rows.size:
        row = invalid_rows[0]
        raise ValueError(f"sigma must be positive, but is {sigma[row, 0]} in row {row}")
    min_sigma = float(sigma.real.min())
    return min_sigma / sigma.real, min_sigma
