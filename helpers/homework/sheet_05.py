"""Checks for sheet 05: random features."""

import numpy as np

from helpers.homework.toolkit import Student, case, compare, exercise
from helpers.inputs import Array


@exercise(
    "Entry (n, i) needs row n of X dotted with row i of W. Which matrix product does that?",
    "X @ W.T has shape (N, m), and adding b to it adds b[i] to column i.",
)
def hidden_layer(student: Student) -> None:
    rng = np.random.default_rng(1)
    for N, m, d in [(7, 4, 3), (3, 6, 1), (5, 5, 5)]:
        X, W, b = rng.normal(size=(N, d)), rng.normal(size=(m, d)), rng.normal(size=m)
        mistakes = {
            "The biases are missing.": np.tanh(X @ W.T),
            "The bias goes inside tanh.": np.tanh(X @ W.T) + b,
            "The activation is missing.": X @ W.T + b,
        }
        with case("for N = {}, m = {} and d = {}", N, m, d):
            compare(student(X, W, b), np.tanh(X @ W.T + b), "the matrix", mistakes=mistakes)


@exercise(
    "Put x = centres[i] into w·x + b = 0, and solve for b.",
    "You need m dot products, of row i with row i: multiply entry by entry, and sum each row.",
)
def centred_biases(student: Student) -> None:
    rng = np.random.default_rng(2)
    for m, d in [(6, 3), (4, 1), (2, 5)]:
        W, centres = rng.normal(size=(2, m, d))
        b = -(W * centres).sum(axis=1)
        mistakes = {
            "That pairs every w with every centre; pair row i with row i only.": -W @ centres.T,
            "Sum along each row, with axis=1.": -(W * centres).sum(axis=0),
        }
        with case("for m = {} and d = {}", m, d):
            compare(student(W, centres), b, "b", mistakes=mistakes)


@exercise(
    "Compute the mean and standard deviation once, from X, with axis=0.",
    "Write one inner function that standardises, applies hidden_layer and appends a column of "
    "ones. Use it for X and for X_new.",
    needs=["hidden_layer"],
)
def fit_and_predict(student: Student) -> None:
    rng = np.random.default_rng(3)
    for N, m, d in [(40, 6, 3), (25, 3, 1)]:
        X, X_new = (rng.normal(3, 1 + np.arange(d), (rows, d)) for rows in (N, 9))
        y, W, b = rng.normal(2, 1, N), rng.normal(size=(m, d)), rng.normal(size=m)
        Z, Z_new = ((rows - X.mean(axis=0)) / X.std(axis=0) for rows in (X, X_new))
        own = (X_new - X_new.mean(axis=0)) / X_new.std(axis=0)
        sample, centred = np.sqrt(1 - 1 / N), predict(Z, y - y.mean(), Z_new, W, b, constant=0)
        mistakes = {
            "Standardise X_new with the mean and deviation of X.": predict(Z, y, own, W, b),
            "The inputs are not standardised.": predict(X, y, X_new, W, b),
            "The intercept is missing.": predict(Z, y, Z_new, W, b, constant=0),
            "The intercept is not the mean of y: fit it as a column of ones.": centred + y.mean(),
            "Use np.std as it is, with ddof=0.": predict(Z, y, Z_new, sample * W, b),
        }
        with case("for N = {}, m = {} and d = {}", N, m, d):
            compare(
                student(X, y, X_new, W, b),
                predict(Z, y, Z_new, W, b),
                "the prediction",
                tolerance=1e-6,
                mistakes=mistakes,
            )


def predict(Z: Array, y: Array, Z_new: Array, W: Array, b: Array, constant: int = 1) -> Array:
    A, A_new = (np.insert(np.tanh(z @ W.T + b), 0, constant, axis=1) for z in (Z, Z_new))
    return A_new @ np.linalg.lstsq(A, y)[0]


@exercise(
    "The network of width m has the matrix A[:, :m]. Every width needs a solve of its own.",
    "Fit on A and y, measure on A_held and y_held, and remember that np.argmin counts from 0.",
)
def width_by_validation(student: Student) -> None:
    for seed in (0, 1, 2, 5):  # the last needs all 12 columns
        rng = np.random.default_rng(seed)
        A, A_held = rng.normal(size=(2, 16, 12)) + rng.normal(size=(2, 16, 1))
        c = rng.normal(size=12) * (np.arange(12) < 3 + 2 * seed)
        y, y_held = (each @ c + 0.5 * rng.normal(size=16) for each in (A, A_held))
        fits = [np.linalg.lstsq(A[:, :m], y)[0] for m in range(1, 13)]
        errors = [np.linalg.norm(A_held[:, : len(c)] @ c - y_held) for c in fits]
        best = int(np.argmin(errors)) + 1
        mistakes = {
            "That is one less than the best width.": best - 1,
            "That is the widest, which fits the training rows best, but not the held-out ones.": 12,
        }
        with case("for 12 features"):
            compare(student(A, y, A_held, y_held), best, "the width", mistakes=mistakes)


@exercise(
    "sin(p) sin(q) = (cos(p − q) − cos(p + q)) / 2. Which of the two terms still contains b?",
    "A cosine averages to zero over whole periods of b. Average what is left over w in [−R, R].",
    "Treat x = t separately, or use np.sinc, noting that np.sinc(z) is sin(πz) / (πz).",
)
def sine_kernel(student: Student) -> None:
    for x, t, R in [(0.9, 0.2, 3.0), (-0.4, 1.3, 7.5), (2.0, 2.1, 0.6), (0.7, 0.7, 4.0)]:
        K = np.sinc(R * (x - t) / np.pi) / 2
        mistakes = {
            "np.sinc(z) is sin(πz) / (πz), so divide its argument by π.": np.sinc(R * (x - t)) / 2,
            "That is the integral over [−R, R]. The mean is that divided by 2R.": 2 * R * K,
        }
        with case("for x = {}, t = {} and R = {}", x, t, R):
            compare(student(x, t, R), K, "K", mistakes=mistakes)
