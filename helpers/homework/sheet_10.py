"""Checks for sheet 10: nonlinear least squares."""

import numpy as np

from helpers import RandomFeatures
from helpers.homework.toolkit import Student, case, compare, exercise, unpack
from helpers.inputs import Array


@exercise(
    "Column j needs two calls of residual: one with p[j] raised by h, and one with it lowered.",
    "Row j of np.eye(len(p)) is the vector e_j. np.column_stack puts the columns side by side.",
    "Each parameter has its own h, because their sizes can be very different.",
)
def difference_jacobian(student: Student) -> None:
    t = np.array([0.5, 1, 2])

    def decay(p: Array) -> Array:
        return p[0] * np.exp(p[1] * t) - 1

    for a, rate in [(2.0, -0.5), (3.0, 0.0)]:
        J = np.column_stack([np.exp(rate * t), a * t * np.exp(rate * t)])
        mistakes = {"The two points are 2h apart, so divide by 2h.": 2 * J}
        with case("for r = p[0] exp(p[1] t) - 1 at p = ({}, {})", a, rate):
            result = student(decay, np.array([a, rate]))
            compare(result, J, "J", tolerance=1e-7, mistakes=mistakes)
    with case("for r = (p[0]**2 / 1e12, p[1]**3) at p = (-1e12, 2)"):
        result = student(lambda p: np.array([p[0] ** 2 / 1e12, p[1] ** 3]), np.array([-1e12, 2]))
        compare(result, [[-2, 0], [0, 12]], "J", tolerance=1e-7)


@exercise(
    "Two sums of squares become one least-squares problem when you stack their rows (lesson 01).",
    "Put mu times the identity matrix below J, and zeros below -r.",
)
def marquardt_step(student: Student) -> None:
    rng = np.random.default_rng(10)
    for m, n, mu in [(3, 2, 0.5), (6, 4, 3.0), (2, 3, 0.2), (5, 2, 0.0)]:
        J, r = rng.normal(size=(m, n)), rng.normal(size=m)
        U, sigma, Vt = np.linalg.svd(J, full_matrices=False)
        truth, with_mu, with_fourth, undamped = (
            -Vt.T @ (sigma / (sigma**2 + penalty) * (U.T @ r)) for penalty in (mu**2, mu, mu**4, 0)
        )
        mistakes = {
            "That is the step for a penalty of mu |s|², not mu² |s|².": with_mu,
            "That is the step for a penalty of mu⁴ |s|², not mu² |s|².": with_fourth,
            "That is the Gauss–Newton step, with no penalty.": undamped,
        }
        with case("for a {} × {} matrix and mu = {}", m, n, mu):
            compare(student(J, r, mu), truth, "the step", mistakes=mistakes)


@exercise(
    "The unknowns are the coordinates and d. Put them all in one vector p, with d last.",
    "np.linalg.norm(stations - position, axis=1) gives the distance to every station.",
    "gauss_newton needs a function for the Jacobian: lambda p: difference_jacobian(residual, p).",
    needs=["difference_jacobian"],
)
def locate_receiver(student: Student) -> None:
    plane = [[0, 0], [10, 0], [0, 8], [9, 9], [4, -3]]
    space = [[0, 0, 0], [20, 0, 1], [0, 20, 2], [20, 20, 0], [9, 8, 25], [5, 12, -15], [-6, 9, 4]]
    for places, point, d in [(plane, [3.0, 4.5], 1.5), (space, [12.0, 7.0, 5.0], -2.0)]:
        stations = np.array(places, float)
        distances = np.linalg.norm(stations - point, axis=1)
        J = np.column_stack([(point - stations) / distances[:, None], np.ones(len(stations))])
        # Noise that is orthogonal to the columns of J leaves the minimum where it was.
        noise = 0.1 * np.linalg.svd(J)[0][:, -1]
        with case("for {} stations in {} dimensions", len(stations), len(point)):
            position, offset = unpack(student(stations, distances + d + noise), "position", "d")
            compare(position, point, "the position", tolerance=1e-5)
            compare(offset, d, "d", tolerance=1e-5)


@exercise(
    "Split p into c = p[:-1] and lam = p[-1]. features([0, 1, 0.5]) gives the last three rows.",
    "The first m columns are derivatives with respect to c. The chain rule brings in f_prime(u).",
    "The last column is the derivative with respect to lam. The three conditions do not use lam.",
    "To find a fault, compare your J with difference_jacobian of your r.",
)
def height_system(student: Student) -> None:
    for m, n, lam, height in [(2, 3, 1.5, 0.7), (5, 8, 0.4, 3.0)]:
        features = RandomFeatures(m, weight_range=2, seed=m)
        x, c = np.linspace(0.1, 0.8, n), np.random.default_rng(m).normal(size=m)
        S, S_xx, at_points = features(x), features(x, 2), features([0, 1, 0.5])
        u, lower = S @ c, np.column_stack([at_points, np.zeros(3)])
        J, with_f, with_one = (
            np.vstack([np.column_stack([S_xx + lam * slope[:, None] * S, 2 + np.sin(u)]), lower])
            for slope in (np.cos(u), 2 + np.sin(u), np.ones(n))
        )
        mistakes = {
            "That has f(u) where the chain rule gives f_prime(u).": with_f,
            "That has no factor f_prime(u) from the chain rule.": with_one,
        }
        r = np.append(S_xx @ c + lam * (2 + np.sin(u)), at_points @ c - [0, 0, height])
        with case("for f(u) = 2 + sin u, {} features and {} points", m, n):
            p = np.append(c, lam)
            result = student(features, x, p, lambda u: 2 + np.sin(u), np.cos, height)
            residual, jacobian = unpack(result, "r", "J")
            compare(residual, r, "r")
            compare(jacobian, J, "J", mistakes=mistakes)


@exercise(
    "First fit c to the data. Then features(inner) @ c is u, and features(inner, 2) @ c is u''.",
    "u'' + k² u = 0 is a least-squares problem with one column, u, and one unknown, k².",
    "For one column a, the x that minimises |a x - y| is (a @ y) / (a @ a).",
)
def k_from_equation(student: Student) -> None:
    for m, n, k in [(5, 12, 6), (40, 100, 33)]:
        features = RandomFeatures(m, activation="sin", weight_range=2 * k, bias_range=np.pi)
        x, inner = np.linspace(0, 1, n), np.linspace(0.1, 0.9, n // 2)
        y = np.sin(k * x + 1) + 0.1 * np.random.default_rng(m).normal(size=n)
        c = np.linalg.lstsq(features(x), y, rcond=1e-6)[0]
        truth, at_x = (
            np.sqrt(abs(np.linalg.lstsq(features(z) @ c[:, None], features(z, 2) @ c)[0][0]))
            for z in (inner, x)
        )
        mistakes = {
            "That is k², so take its square root.": truth**2,
            "That uses the equation at the points x, not at the points inner.": at_x,
        }
        with case("for {} features and {} measurements", m, n):
            compare(student(features, x, y, inner), truth, "k", tolerance=1e-6, mistakes=mistakes)
