"""Checks for sheet 07: gradient descent."""

from collections.abc import Iterator

import numpy as np

from helpers.homework.toolkit import Student, case, compare, exercise, numbers, require, unpack
from helpers.inputs import Array
from helpers.language import say


def problems() -> Iterator[tuple[Array, Array, Array]]:
    """Yield A, y and A's singular values, for a few tall matrices of full rank."""
    rng = np.random.default_rng(7)
    for N, m in [(12, 4), (30, 7), (5, 2)]:
        A = rng.normal(size=(N, m)) * np.geomspace(3, 0.2, m)
        yield A, rng.normal(size=N), np.linalg.svdvals(A)


@exercise(
    "A direction dies away when its factor lies strictly between −1 and 1.",
    "As the rate grows, the factor of the largest singular value is the first to reach −1.",
)
def largest_stable_rate(student: Student) -> None:
    for A, _, s in problems():
        limit = len(A) / s[0] ** 2
        mistakes = {
            "That is half the limit: it makes the first factor 0, not −1.": limit / 2,
            "It is N times too small: the loss is a mean.": limit / len(A),
            "The singular value should be squared.": limit * s[0],
            "np.linalg.norm(A) is not the largest singular value.": len(A) / (s @ s),
            "The largest singular value sets the limit, not the smallest.": len(A) / s[-1] ** 2,
        }
        with case("for A of shape {}", A.shape):
            compare(student(A), limit, "the rate", tolerance=1e-6, mistakes=mistakes)


@exercise(
    "After t steps, a direction has been multiplied by its factor t times.",
    "Take logarithms in |factor|**t <= share, and round up. A factor can be negative.",
)
def steps_per_direction(student: Student) -> None:
    for (A, _, s), size, share in zip(problems(), (0.3, 0.9, 0.7), (0.1, 1e-3, 0.02), strict=True):
        rate = size * len(A) / s[0] ** 2
        exact, halved = (
            np.log(share) / np.log(abs(1 - p * (s / s[0]) ** 2)) for p in (2 * size, size)
        )
        mistakes = {
            "Round up to whole steps.": exact,
            "Round up, not down.": np.floor(exact),
            "The factor is 1 − 2·rate·s²/N: the 2 is missing.": np.ceil(halved),
        }
        with case("for A of shape {}", A.shape):
            compare(student(A, rate, share), np.ceil(exact), "the count", mistakes=mistakes)


@exercise(
    "The residual starts as −y. What is its component along column j of U after t steps?",
    "With z = V.T @ c, that component is also s[j] * z[j] − (U.T @ y)[j]. Solve for z[j].",
)
def descent_in_closed_form(student: Student) -> None:
    for (A, y, s), t in zip(problems(), (5, 400, 1), strict=True):
        rate = 0.8 * len(A) / s[0] ** 2
        path = [np.zeros(len(s))]
        for _ in range(t + 1):
            path.append(path[-1] - rate * 2 / len(A) * A.T @ (A @ path[-1] - y))
        best = np.linalg.lstsq(A, y)[0]
        mistakes = {
            "That is the limit after infinitely many steps.": best,
            "That is the part still to be learned: use 1 − factor**t.": best - path[t],
            "That is one step too many.": path[t + 1],
        }
        with case("for t = {}", t):
            compare(student(A, y, rate, t), path[t], "c", mistakes=mistakes)


@exercise(
    "Differentiating sin(wx + b) twice multiplies it by −w², so neuron i adds "
    "c (k² − w²) sin(wx + b) to the residual.",
    "w appears twice in that term, so the product rule gives two terms. The derivative of "
    "wx + b with respect to w is x.",
)
def helmholtz_weight_gradient(student: Student) -> None:
    rng = np.random.default_rng(8)
    for N, m, k in [(9, 4, 2.5), (5, 7, 6.0)]:
        (c, w, b), (x, g) = 2 * rng.normal(size=(3, m)), rng.uniform(size=(2, N))
        z = np.outer(x, w) + b
        r = np.sin(z) @ (c * (k**2 - w**2)) - g
        inner = 2 / N * c * (k**2 - w**2) * ((r * x) @ np.cos(z))
        outer = 2 / N * c * -2 * w * (r @ np.sin(z))
        mistakes = {
            "The factor k² − w² depends on w too: use the product rule.": inner,
            "sin(wx + b) depends on w too: use the product rule.": outer,
            "It is N times too large: the loss is a mean.": N * (inner + outer),
        }
        with case("for {} neurons and k = {}", m, k):
            compare(
                student(c, w, b, x, g, k),
                inner + outer,
                "the gradient",
                tolerance=1e-6,
                mistakes=mistakes,
            )


@exercise(
    "Try e[t] = z**t in the recurrence. You get a quadratic in z whose roots multiply to beta.",
    "When the roots are complex, both have size sqrt(beta), whatever h is. They are complex or "
    "equal when (1 − sqrt(beta))² <= rate * h <= (1 + sqrt(beta))².",
    "Make the left inequality an equality at h = low, and the right one at h = high.",
)
def momentum_settings(student: Student) -> None:
    for low, high in [(1.0, 100.0), (0.002, 30.0), (3.0, 12.0)]:
        with case("for curvatures from {:g} to {:g}", low, high):
            rate, beta = (
                float(numbers(part, "each setting", ()).real)
                for part in unpack(student(low, high), "rate", "beta")
            )
            worst = slowest(rate, beta, low, high)
            best = (high**0.5 - low**0.5) / (high**0.5 + low**0.5)
            require(
                worst <= best**0.9,
                say(
                    "with rate = {:.4g} and beta = {:.4g}, each step multiplies the slowest error"
                    " by {:.4f}, and {:.4f} is possible.",
                    rate,
                    beta,
                    worst,
                    best,
                ),
                "The results are swapped: the order is (rate, beta)."
                * bool(slowest(beta, rate, low, high) <= best**0.9),
            )


def slowest(rate: float, beta: float, *curvatures: float) -> float:
    """Return the largest factor by which a step with momentum multiplies an error."""
    return max(abs(np.roots([1, rate * h - 1 - beta, beta])).max() for h in curvatures)
