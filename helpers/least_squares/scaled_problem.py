"""The first steps of every solver: validate the input, scale it, and compute the numerical rank."""

__lazy_modules__ = ["scipy.linalg"]

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.linalg import norm
from numpy.typing import ArrayLike
from scipy.linalg import get_lapack_funcs

from helpers.errors import AccuracyError
from helpers.inputs import Array, as_rows
from helpers.language import say
from helpers.least_squares.blocked import (
    MIN_BLOCK_ROWS,
    RowBlock,
    iter_row_blocks,
    triangularise_by_cholesky,
    triangularise_by_qr,
)
from helpers.least_squares.scaling import (
    compute_column_norms,
    compute_norm_exponents,
    scale_by_power_of_2,
)
from helpers.machine import EPS, one_thread

MAX_SHARED_EXPONENT_RANGE = 5  # if all column norms are within 2⁵, one scale factor serves them
MAX_SAFE_EXPONENT = 300  # AᵀA neither overflows nor underflows for column norms within 2^±300
MAX_CHOLESKY_CONDITION = 1e3  # its square leaves ten digits; one refinement step restores the rest
MIN_SCREENED_COLUMNS = 200  # with fewer, an extra pass over A costs more than it can save
NEGLIGIBLE_ROW_FRACTION = 0.1  # of the rank threshold, for all negligible rows of R together
UNDERFLOW_TOLERANCE = 1e-12  # the error that unscaling may cause, relative to the largest entry


class ScaledProblem:
    """The problem min ‖Ax − y‖, scaled so that each column of A and y has a norm near 1.

    Scaling makes the numerical rank independent of the columns' units. Column j of A is divided
    by 2**A_exponents[j], and column j of y by 2**y_exponents[j], which causes no rounding.
    Solvers compute z, the solution of the scaled problem, and `unscale_solution` converts it to x.

    Parameters
    ----------
    A, y : array-like
        As for `lstsq`.
    try_cholesky : bool
        Compute R from the normal equations, instead of by QR, if A is well conditioned.

    Attributes
    ----------
    R, c : arrays
        The reduced problem min ‖Rz − c‖, which has the same solutions and at most n rows.
    used_cholesky : bool
        Whether `try_cholesky` was set and A was well conditioned.
    rank_tolerance : float
        Singular values below this fraction of the largest are rounding error.
    """

    def __init__(self, A: ArrayLike, y: ArrayLike, *, try_cholesky: bool = False) -> None:
        self.A, self.y, self.y_is_1d = as_rows(A, y, "A")
        self.m, self.n = self.A.shape
        self.A_exponents = compute_norm_exponents(self.A)
        self.y_exponents = compute_norm_exponents(self.y)
        if np.ptp(self.A_exponents) <= MAX_SHARED_EXPONENT_RANGE:
            self.A_exponents[:] = self.A_exponents.max()
        # The scaled A is self.A * self.column_scale. Scaling R and z instead avoids a copy of A.
        if abs(self.A_exponents).max() < MAX_SAFE_EXPONENT:
            self.column_scale = 2.0**-self.A_exponents
        else:
            self.A = scale_by_power_of_2(self.A, -self.A_exponents)
            self.column_scale = np.ones(self.n)
        # Rounding errors grow with n and √m. NumPy's default, m·eps, would underestimate the rank.
        self.rank_tolerance = max(self.n, 4 * self.m**0.5) * EPS

        self.used_cholesky = False
        if self.m < self.n:
            # The Q of the first m columns triangularises the whole of a wide matrix.
            Qt = np.linalg.qr(self.A[:, : self.m])[0].conj().T
            self.R, self.c = Qt @ self.A, Qt @ scale_by_power_of_2(self.y, -self.y_exponents)
        elif try_cholesky and (reduced := self.try_cholesky()):
            self.R, self.c = reduced
            self.used_cholesky = True
        else:
            self.R, self.c = triangularise_by_qr(self.iter_blocks())
        self.R *= self.column_scale

    def try_cholesky(self) -> tuple[Array, Array] | None:
        """Return R and c from the normal equations, or None if A is ill conditioned."""
        # More columns cannot lower the condition number, and a quarter cost 1/16 of the whole.
        if self.n >= MIN_SCREENED_COLUMNS:
            blocks = ((A[:, : self.n // 4], y) for A, y in self.iter_blocks())
            if not triangularise_by_cholesky(blocks, MAX_CHOLESKY_CONDITION):
                return None
        return triangularise_by_cholesky(self.iter_blocks(), MAX_CHOLESKY_CONDITION)

    def copy_scaled_arrays(self) -> tuple[Array, Array]:
        """Return the scaled A and y as new arrays."""
        return self.A * self.column_scale, scale_by_power_of_2(self.y, -self.y_exponents)

    def iter_blocks(self) -> Iterator[RowBlock]:
        """Yield row blocks of A, not yet multiplied by `column_scale`, and of the scaled y."""
        # With shorter blocks, updating the n × n result would dominate the run time.
        for rows in iter_row_blocks(self.m, self.n, max(MIN_BLOCK_ROWS, 4 * self.n)):
            yield self.A[rows], scale_by_power_of_2(self.y[rows], -self.y_exponents)

    def iter_residual_blocks(self, z: Array) -> Iterator[RowBlock]:
        """Yield the blocks of A from `iter_blocks`, each with its rows of the scaled y − Az."""
        z = z * self.column_scale[:, None]
        return ((A, y - A @ z) for A, y in self.iter_blocks())

    def compute_residual_norm(self, z: Array) -> Array:
        """Return the norm of the scaled residual, for each column of y."""
        block_norms = [compute_column_norms(r) for _, r in self.iter_residual_blocks(z)]
        return compute_column_norms(np.array(block_norms))

    @cached_property
    def significant_rows(self) -> Array:
        """A mask of the rows of R that are more than rounding error.

        If the rank is low, as with random features, few rows are, and an SVD of these is fast.
        """
        row_norms = compute_column_norms(self.R.T)  # the largest is at most σ₁
        negligible_norm = NEGLIGIBLE_ROW_FRACTION * self.rank_tolerance * row_norms.max()
        return row_norms >= negligible_norm / len(row_norms) ** 0.5

    @cached_property
    def truncated_svd_result(self) -> tuple[Array, Array, np.integer, Array]:
        """The truncated SVD solve of lesson 04, as `np.linalg.lstsq` returns it: z, _, rank and σ.

        It equals the result of `svd_kernel`, in half the time, since it forms neither U nor V.
        """
        rows = self.significant_rows
        return np.linalg.lstsq(self.R[rows], self.c[rows], rcond=self.rank_tolerance)

    @cached_property
    def rank(self) -> int:
        """The number of singular values above `rank_tolerance` times the largest."""
        if self.used_cholesky or self.is_provably_full_rank():
            return self.n
        return int(self.truncated_svd_result[2])

    def is_provably_full_rank(self) -> bool:
        """Test for full rank without an SVD, by the bound κ ≤ ‖R‖·‖R⁻¹‖ in the Frobenius norm."""
        if self.significant_rows.sum() < self.n:
            return False
        with one_thread(self.R.size), np.errstate(all="ignore"):
            invert_triangular = get_lapack_funcs("trtri", [self.R])
            R_inverse, is_singular = invert_triangular(self.R)
            if is_singular:
                return False
            return bool(norm(self.R) * norm(R_inverse) * self.rank_tolerance < 1)

    def unscale_solution(self, z: Array) -> Array:
        """Return x, which is z in the original units. Raise if it overflows or underflows."""
        exponents = self.y_exponents - self.A_exponents[:, None]
        with np.errstate(all="ignore"):
            x = scale_by_power_of_2(z, exponents)
            round_trip_error = abs(scale_by_power_of_2(x, -exponents) - z)
            if (round_trip_error <= UNDERFLOW_TOLERANCE * abs(z).max(axis=0)).all():
                return x
        raise AccuracyError(
            say(
                "the solution is outside the floating-point range (1e-308 to 1e308): rescale y or "
                "the columns of the matrix so that their magnitudes are closer"
            )
        )
