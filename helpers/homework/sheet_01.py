"""Checks for sheet 01: linear regression."""

import numpy as np
from numpy.typing import ArrayLike

from helpers import lstsq
from helpers.homework.toolkit import Student, case, compare, exercise, unpack

ROOT = "The stacked rows get squared, so they need sqrt(lam), not lam."


@exercise(
    "Give each harmonic j two columns. Which column multiplies the intercept?",
    "Collect np.sin(angle) and np.cos(angle), with angle = 2 pi j t / period, in a list. "
    "Append np.ones(len(t)), and use np.column_stack.",
)
def seasonal_design(student: Student) -> None:
    rng = np.random.default_rng(1)
    for m, period, harmonics in [(9, 7.0, 2), (12, 0.4, 3), (5, 1.0, 0)]:
        t = rng.uniform(0, 10, m)
        angles = 2 * np.pi * np.outer(t, np.arange(1, harmonics + 1)) / period
        waves = np.dstack([np.sin(angles), np.cos(angles)]).reshape(m, -1)
        A = np.column_stack([waves, np.ones(m)])
        mistakes = {
            "The intercept's column of ones is missing.": waves,
            "The last harmonic is missing: range stops early.": np.c_[waves[:, :-2], np.ones(m)],
        }
        with case("for {} harmonics of period {:g}", harmonics, period):
            compare(student(t, period, harmonics), A, "A", mistakes=mistakes)


@exercise(
    "Take logarithms: log T = p log a + log C. What are the feature and the intercept?",
    "Fit a line to np.log(a) and np.log(T). Its slope is p, and C is exp of its intercept.",
)
def kepler_power_law(student: Student) -> None:
    rng = np.random.default_rng(2)
    for m, power, factor in [(7, 0.75, 70.0), (12, -2.0, 0.3)]:
        a = rng.uniform(0.5, 40, m)
        T = factor * a**power * rng.lognormal(0, 0.1, m)
        slope, intercept = np.polyfit(np.log(a), np.log(T), 1)
        slopes = {
            "The intercept's column of ones is missing.": lstsq(np.log(a), np.log(T)).x[0],
        }
        factors = {
            "That is log C: undo the logarithm.": intercept,
            "np.exp undoes np.log, but not np.log10.": np.exp(intercept / np.log(10)),
        }
        with case("for {} synthetic points", m):
            p, C = unpack(student(a, T), "p", "C")
            compare(p, slope, "p", mistakes=slopes)
            compare(C, np.exp(intercept), "C", mistakes=factors)


@exercise(
    "Multiply out the squares. Which combination of a, b and radius can be a new unknown?",
    "With c = radius^2 - a^2 - b^2, each point gives the linear equation "
    "2u a + 2v b + c = u^2 + v^2.",
)
def circle_through_points(student: Student) -> None:
    rng = np.random.default_rng(3)
    for m, centre, size in [(15, 1 + 2j, 4.0), (3, -4 + 1j, 0.5)]:
        z = centre + rng.normal(size, 0.02, m) * np.exp(1j * np.linspace(0, 2, m))
        u, v = z.real, z.imag
        *middle, c = lstsq(np.column_stack([2 * u, 2 * v, np.ones(m)]), abs(z) ** 2).x
        square = c + np.dot(middle, middle)
        centres: dict[str, ArrayLike] = {
            "The column of ones is missing.": lstsq(np.c_[2 * u, 2 * v], abs(z) ** 2).x,
            "The mean of an arc is not its centre.": [u.mean(), v.mean()],
        }
        radii = {
            "That is the radius squared.": square,
            "The third unknown is radius^2 - a^2 - b^2, not radius^2.": np.sqrt(abs(c)),
            "The mean distance minimises a different sum.": abs(z - complex(*middle)).mean(),
        }
        with case("for {} points on an arc", m):
            a, b, radius = unpack(student(u, v), "a", "b", "radius")
            compare([a, b], middle, "the centre", tolerance=1e-6, mistakes=centres)
            compare(radius, np.sqrt(square), "the radius", tolerance=1e-6, mistakes=radii)


@exercise(
    "There are two blocks: the data, and the wish x = x_old. Write each as a squared norm.",
    "Divide the rows of A and y by sigma (for A, by sigma[:, None]). "
    "Under them stack sqrt(lam) * np.eye(n) and sqrt(lam) * x_old.",
    "Whatever multiplies a row of the matrix must multiply its right-hand side too.",
)
def update_by_stacking(student: Student) -> None:
    rng = np.random.default_rng(4)
    for m, n, lam in [(9, 3, 0.3), (2, 5, 6.0), (4, 4, 2.0)]:
        A, y, old = rng.normal(size=(m, n)), rng.normal(size=m), rng.normal(size=n)
        sigma = rng.uniform(0.2, 3, m)
        variants = {
            "right": (sigma, lam, old),
            ROOT: (sigma, lam**2, old),
            "Divide by sigma, not by its square.": (sigma**2, lam, old),
            "You have not used sigma.": (np.ones(m), lam, old),
            "The penalty pulls to x_old, not to 0.": (sigma, lam, np.zeros(n)),
        }
        mistakes = {
            name: np.linalg.solve(A.T / s**2 @ A + p * np.eye(n), A.T / s**2 @ y + p * target)
            for name, (s, p, target) in variants.items()
        }
        x = mistakes.pop("right")
        with case("for a {} by {} matrix", m, n):
            compare(student(A, y, sigma, old, lam), x, "x", mistakes=mistakes)


@exercise(
    "The unknowns are the n values of the curve. Which matrix picks out the observed ones?",
    "np.eye(n)[seen] is the first block. Each row of the second has 1, -2, 1 in three "
    "neighbouring places: see np.diff(np.eye(n), 2, axis=0).",
    "The penalty has n - 2 rows: none is centred on an end.",
)
def smooth_with_gaps(student: Student) -> None:
    rng = np.random.default_rng(5)
    for n, count, lam in [(12, 7, 3.0), (30, 9, 0.2), (6, 6, 40.0)]:
        seen, y = rng.choice(n, count, replace=False), rng.normal(size=count)
        S = np.eye(n)[seen]
        first, second = (np.diff(np.eye(n), order, axis=0) for order in (1, 2))
        variants = {
            "right": (S, lam, second),
            ROOT: (S, lam**2, second),
            "Penalise second differences, not first ones.": (S, lam, first),
            "A gap is not an observation of 0: give it no data row.": (np.eye(n), lam, second),
        }
        mistakes = {
            name: np.linalg.solve(data.T @ data + p * D.T @ D, S.T @ y)
            for name, (data, p, D) in variants.items()
        }
        x = mistakes.pop("right")
        in_order = np.linalg.solve(S.T @ S + lam * second.T @ second, S.T[:, seen.argsort()] @ y)
        mistakes["seen need not be in order: y[k] belongs at seen[k]."] = in_order
        with case("with {} of {} values observed", count, n):
            compare(student(n, seen, y, lam), x, "x", mistakes=mistakes)
