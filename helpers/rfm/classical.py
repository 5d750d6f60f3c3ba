"""Three classical solvers for u″ + k²u = cos kx with u(0) = u(1) = 0, to compare with.

Each returns its nodes x and the values of u there. None estimates its error or detects resonance.
"""

__lazy_modules__ = ["scipy.integrate", "scipy.linalg"]

import numpy as np
from scipy.integrate import solve_bvp
from scipy.linalg import solve_banded

from helpers.errors import AccuracyError
from helpers.inputs import Array, as_count, as_real
from helpers.language import say

MAX_BANDED, MAX_DENSE, MAX_MESH = 10**7, 6000, 10**6  # nodes: each takes about a gigabyte


def finite_differences(k: float, n: int) -> tuple[Array, Array]:
    """Solve on n evenly spaced nodes by Numerov's scheme: tridiagonal, and of fourth order."""
    k, n = as_real(k, "k"), as_count(n, "n", minimum=3, maximum=MAX_BANDED)
    x = np.linspace(0, 1, n)
    g, weight = np.cos(k * x), x[1] ** 2 / 12
    # The second difference of u equals h² times the (1, 10, 1)/12 average of u″ = g − k²u.
    band = np.repeat([[1], [-2], [1]] + weight * k * k * np.array([[1], [10], [1]]), n - 2, axis=1)
    y = weight * (g[:-2] + 10 * g[1:-1] + g[2:])
    return x, np.pad(solve_banded((1, 1), band, y, overwrite_ab=True, check_finite=False), 1)


def chebyshev(k: float, n: int) -> tuple[Array, Array]:
    """Solve by one polynomial through n Chebyshev points. It needs a little over k/2 of them."""
    k, n = as_real(k, "k"), as_count(n, "n", minimum=3, maximum=MAX_DENSE)
    x = np.sin(np.linspace(0, np.pi / 2, n)) ** 2
    weights = (-1.0) ** np.arange(n)  # of the barycentric formula
    weights[[0, -1]] /= 2
    inverse_gaps = 1 / (x[:, None] - x + np.eye(n))
    # Both derivatives of a constant vanish, which fixes each diagonal. Taking the second
    # derivative's entries from the first's costs n², where squaring the matrix would cost n³.
    first = inverse_gaps * weights / weights[:, None]
    first.flat[:: n + 1] -= first.sum(axis=1)
    A = 2 * first * (first.diagonal()[:, None] - inverse_gaps)
    np.fill_diagonal(A, 0)
    np.fill_diagonal(A, k * k - A.sum(axis=1))
    u = np.zeros(n)
    u[1:-1] = np.linalg.solve(A[1:-1, 1:-1], np.cos(k * x[1:-1]))
    return x, u


def scipy_bvp(k: float, tol: float) -> tuple[Array, Array]:
    """Solve by `scipy.integrate.solve_bvp`, for k ≥ 1. `tol` bounds its residual, not the error."""
    k, tol = as_real(k, "k", minimum=1), as_real(tol, "tol", minimum=1e-13)
    # In s = kx, the unknowns v = 2ku and v′ are of size one, and v″ + v = 2 cos(s)/k.
    matrix = np.array([[0.0, 1], [-1, 0]])
    # The residual on a wave is just under h³/100, so this first mesh seldom needs refining.
    n = as_count(5 + int(k / (100 * tol) ** (1 / 3)), "the mesh size", maximum=MAX_MESH)
    result = solve_bvp(
        lambda s, v: np.array([v[1], 2 / k * np.cos(s) - v[0]]),
        lambda start, end: np.array([start[0], end[0]]),
        np.linspace(0, k, n),
        np.zeros((2, n)),
        fun_jac=lambda s, v: np.broadcast_to(matrix[..., None], (2, 2, len(s))),
        bc_jac=lambda start, end: (np.array([[1, 0], [0, 0]]), np.array([[0, 0], [1, 0]])),
        tol=tol,
        max_nodes=MAX_MESH,
    )
    if not result.success:
        raise AccuracyError(say("solve_bvp failed: {} Try a larger tol.", result.message))
    return result.x / k, result.y[0] / (2 * k)
