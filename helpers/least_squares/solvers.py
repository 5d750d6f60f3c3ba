"""The three textbook methods with validation and scaling, and `lstsq`, which selects among them.

All follow the same steps. `ScaledProblem` validates the input, scales it and computes the rank,
a kernel solves the reduced problem, and `build_fit` converts the solution to the original units.
"""

__lazy_modules__ = ["scipy.linalg"]

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular

from helpers.errors import AccuracyError
from helpers.inputs import Array, as_count, as_real, as_rows, per_column
from helpers.language import say
from helpers.least_squares.minimum_norm import find_column_dependencies, solve_minimum_norm
from helpers.least_squares.refinement import refine_solution
from helpers.least_squares.scaled_problem import ScaledProblem
from helpers.least_squares.scaling import compute_column_norms, scale_by_power_of_2
from helpers.least_squares.textbook import normal_kernel, qr_kernel, svd_kernel
from helpers.machine import EPS, one_thread

MAX_NORMAL_EQUATIONS_ERROR = 1e-4  # the largest error estimate κ²·eps that `solve_normal` accepts
SMALLEST_NORMAL_FLOAT = np.finfo(float).smallest_normal

type Method = Literal["normal", "qr", "svd"]


@dataclass(frozen=True, eq=False)
class LeastSquaresFit:
    """The solution of a least-squares problem, with its diagnostics.

    Attributes
    ----------
    x : array of shape (n,), or (n, k) when y has k columns
    rank : int
    residual_norm : float, or one for each column of y
        ‖Ax − y‖.
    method : {"normal", "qr", "svd"}
    """

    x: Array
    rank: int
    residual_norm: Any
    method: Method
    _R: Array = field(repr=False)  # _R * 2**_column_exponents has the singular values of A
    _column_exponents: Array = field(repr=False)

    @cached_property
    def singular_values(self) -> Array:
        """The singular values of the unscaled A, in descending order."""
        max_exponent = self._column_exponents.max()
        R = scale_by_power_of_2(self._R, self._column_exponents - max_exponent)
        return scale_by_power_of_2(np.linalg.svdvals(R), max_exponent)

    @cached_property
    def condition(self) -> float:
        """The condition number of A with every column scaled to norm 1."""
        column_norms = compute_column_norms(self._R).clip(min=SMALLEST_NORMAL_FLOAT)
        sigma = np.linalg.svdvals(self._R / column_norms).tolist()
        return sigma[0] / sigma[-1] if sigma[-1] else np.inf


def back_substitute(problem: ScaledProblem) -> Array:
    """Return the solution z of a scaled problem of rank n, whose R is triangular."""
    with one_thread(problem.R.size):
        return solve_triangular(problem.R, problem.c, check_finite=False)


def build_fit(
    problem: ScaledProblem, z: Array, method: Method, residual_norm: Array | None = None
) -> LeastSquaresFit:
    """Convert any solution z of the scaled problem to the minimum-norm x in the original units."""
    # The SVD solution already has minimum norm if all columns have the same scale factor.
    if method != "svd" or np.ptp(problem.A_exponents):
        z = solve_minimum_norm(problem, z, problem.A_exponents)
    if residual_norm is None:
        residual_norm = problem.compute_residual_norm(z)
    x = per_column(problem.unscale_solution(z), problem.y_is_1d)
    residual_norm = scale_by_power_of_2(residual_norm, problem.y_exponents)
    residual_norm = per_column(residual_norm, problem.y_is_1d)
    return LeastSquaresFit(x, problem.rank, residual_norm, method, problem.R, problem.A_exponents)


def lstsq(A: ArrayLike, y: ArrayLike) -> LeastSquaresFit:
    """Minimise ‖Ax − y‖ by the fastest method that is accurate for this A.

    That is the normal equations if A is well conditioned, QR if it is ill conditioned, and a
    truncated SVD if it is rank-deficient. In the last case x is the minimum-norm solution.

    Parameters
    ----------
    A : array-like of shape (m, n)
        Real or complex. A one-dimensional A is one column.
    y : array-like of shape (m,) or (m, k)

    Returns
    -------
    LeastSquaresFit
        With `x`, `rank`, `residual_norm`, `condition` and `method`.
    """
    problem = ScaledProblem(A, y, try_cholesky=True)
    if problem.rank < problem.n:
        return build_fit(problem, problem.truncated_svd_result[0], "svd")
    method: Method = "normal" if problem.used_cholesky else "qr"
    z, residual_norm = refine_solution(problem, back_substitute(problem))
    return build_fit(problem, z, method, residual_norm)


def solve_qr(A: ArrayLike, y: ArrayLike) -> LeastSquaresFit:
    """Minimise ‖Ax − y‖ by pivoted QR (§1.3.1). Arguments are as for `lstsq`."""
    problem = ScaledProblem(A, y)
    with one_thread(problem.R.size):
        z = qr_kernel(problem.R, problem.c, problem.rank)
    return build_fit(problem, z, "qr")


def solve_normal(A: ArrayLike, y: ArrayLike, *, verify: bool = True) -> LeastSquaresFit:
    """Minimise ‖Ax − y‖ by the normal equations (§1.3). Arguments are as for `lstsq`.

    If A is rank-deficient, x is the minimum-norm solution. Raises `AccuracyError` if fewer than
    about four digits would be correct; `verify=False` skips that check.
    """
    problem = ScaledProblem(A, y)
    z = np.zeros((problem.n, problem.c.shape[1]), np.result_type(problem.R, problem.c))
    if problem.rank:
        # Cholesky factorisation needs independent columns. The others get a coefficient of 0.
        basis = slice(None) if problem.rank == problem.n else find_column_dependencies(problem)[0]
        R, c = problem.R[:, basis], problem.c
        condition = np.linalg.cond(R / compute_column_norms(R))
        if verify and condition**2 * EPS > MAX_NORMAL_EQUATIONS_ERROR:
            raise AccuracyError(
                say(
                    "the normal equations square the condition number, {:.1e}, which leaves fewer "
                    "than four correct digits: use lstsq or solve_qr",
                    condition,
                )
            )
        try:
            with one_thread():
                z[basis] = normal_kernel(R, c)
        except np.linalg.LinAlgError:  # rounding has made AᵀA indefinite or singular
            z[basis] = svd_kernel(R.conj().T @ R, R.conj().T @ c)[0]
    return build_fit(problem, z, "normal")


def solve_svd(
    A: ArrayLike, y: ArrayLike, *, rcond: float | None = None, rank: int | None = None
) -> LeastSquaresFit:
    """Minimise ‖Ax − y‖ by a truncated SVD (§1.3.2). A and y are as for `lstsq`.

    By default the columns are scaled, and only singular values at rounding level are truncated.
    To truncate the SVD of the unscaled A, pass `rank`, the number of singular values to keep, or
    `rcond`, to keep those above `rcond` times the largest.
    """
    if rcond is not None and rank is not None:
        raise ValueError(f"pass either rcond or rank, not both: got {rcond=} and {rank=}")
    if rcond is not None or rank is not None:
        return solve_unscaled_svd(A, y, rcond, rank)
    problem = ScaledProblem(A, y)
    return build_fit(problem, problem.truncated_svd_result[0], "svd")


def solve_unscaled_svd(
    A: ArrayLike, y: ArrayLike, rcond: float | None, rank: int | None
) -> LeastSquaresFit:
    """Solve by the SVD of the unscaled A, truncated at `rcond` or at `rank`."""
    A, y, y_is_1d = as_rows(A, y, "A")
    effective_rank: np.integer
    if rcond is not None and as_real(rcond, "rcond", minimum=0) < 1:
        positive_rcond = max(rcond, SMALLEST_NORMAL_FLOAT)  # LAPACK would replace 0 with eps
        x, _, effective_rank, sigma = np.linalg.lstsq(A, y, rcond=positive_rcond)
    else:
        rank = 0 if rank is None else as_count(rank, "rank", minimum=0, maximum=min(A.shape))
        x, sigma = svd_kernel(A, y, rank)
        effective_rank = (sigma[:rank] > 0).sum()
    if not np.isfinite(x).all():
        raise AccuracyError(
            say(
                "the solution overflows at rank {}: decrease rank, increase rcond, or rescale A "
                "and y",
                effective_rank,
            )
        )
    fit = LeastSquaresFit(
        x=per_column(x, y_is_1d),
        rank=int(effective_rank),
        residual_norm=per_column(compute_column_norms(y - A @ x), y_is_1d),
        method="svd",
        _R=A.copy(),
        _column_exponents=np.zeros(1, int),
    )
    vars(fit)["singular_values"] = sigma  # fills the cached property, to avoid a second SVD
    return fit
