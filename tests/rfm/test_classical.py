import numpy as np
import pytest

from helpers.rfm.classical import chebyshev, finite_differences, scipy_bvp


def error(solver, k, setting):
    x, u = solver(k, setting)
    assert x[0] == 0 and x[-1] == pytest.approx(1) and (np.diff(x) > 0).all()
    exact = (x - 1) * np.sin(k * x) / (2 * k)
    return abs(u - exact).max() / abs(exact).max()


@pytest.mark.parametrize("k", [1, 10, 100])
def test_finite_differences_are_of_fourth_order(k):
    coarse, fine = (error(finite_differences, k, cells * k + 1) for cells in (10, 20))
    assert coarse < 1e-3
    assert coarse / fine == pytest.approx(16, rel=0.1)


@pytest.mark.parametrize("k", [1, 10, 100, 1000])
def test_chebyshev_needs_a_little_over_half_a_point_per_radian(k):
    assert error(chebyshev, k, int(0.55 * k) + 40) < 1e-10


def test_chebyshev_fails_with_fewer():
    assert error(chebyshev, 100, 40) > 0.1


@pytest.mark.parametrize("k", [1, 10, 100])
def test_scipy_bvp_follows_its_tolerance(k):
    loose, tight = (error(scipy_bvp, k, tol) for tol in (1e-4, 1e-7))
    assert tight < min(1e-6, loose / 100)


@pytest.mark.parametrize(
    ("solver", "k", "setting", "message"),
    [
        (finite_differences, 10, 2, "n must be at least 3"),
        (finite_differences, 10, 10**9, "limit"),
        (chebyshev, 10, 10**5, "limit"),
        (chebyshev, np.nan, 20, "k must be finite"),
        (scipy_bvp, 1e9, 1e-8, "mesh size"),
        (scipy_bvp, 10, 0, "tol must be at least"),
    ],
)
def test_bad_and_oversized_input_is_refused(solver, k, setting, message):
    with pytest.raises(ValueError, match=message):
        solver(k, setting)
