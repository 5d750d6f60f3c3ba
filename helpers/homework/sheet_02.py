"""Checks for sheet 02: the normal equations."""

import numpy as np

from helpers.homework.toolkit import Student, case, compare, exercise


@exercise(
    "Divide the rows of A and y by sigma, and use the lesson's gradient. Then add the penalty's.",
    "sigma enters twice: once through the residual, and once through A.T. "
    "The gradient of |x|^2 is 2x.",
    "You can test your gradient against finite differences, as the lesson does.",
)
def penalised_gradient(student: Student) -> None:
    rng = np.random.default_rng(1)
    for m, n, lam in [(7, 3, 0.6), (3, 5, 4.0), (4, 4, 0.0)]:
        A, y, x = rng.normal(size=(m, n)), rng.normal(size=m), rng.normal(size=n)
        sigma = rng.uniform(0.3, 3, m)
        data, once = (2 * A.T @ ((A @ x - y) / sigma**k) for k in (2, 1))
        penalty = 2 * lam * x
        mistakes = {
            "The data term has a minus sign, as in the notes. It is +2 A.T (Ax - y).": penalty
            - data,
            "The penalty's gradient is missing.": data,
            "The penalty's gradient needs a factor 2 as well.": data + penalty / 2,
            "Each residual needs dividing by sigma squared.": once + penalty,
        }
        with case("for a {} by {} matrix", m, n):
            answer = student(A, y, sigma, lam, x)
            compare(answer, data + penalty, "the gradient", mistakes=mistakes)


@exercise(
    "Try k = 1, 2, 3, ... Each time, build A with dtype=dtype and form G = A.T @ A.",
    "The off-diagonal entries of G are 1. So G is singular as soon as G[0, 0] == 1.",
    "Compare the entries exactly: np.isclose and matrix_rank allow a tolerance.",
)
def lauchli_breakdown(student: Student) -> None:
    for dtype in (np.float64, np.float32, np.float16):
        # 1 + 2**-j is stored exactly up to j = bits, and rounds to 1 from there on.
        bits = np.finfo(dtype).nmant
        k = bits // 2 + 1
        mistakes = {
            "That is where 1 + d rounds to 1, but the matrix holds 1 + d^2.": bits + 1,
            "At that k the two columns of A.T @ A still differ.": k - 1,
            "Return k, not d.": 2.0**-k,
            "That is the answer for float64, not for this dtype.": 27,
        }
        with case("for {}", dtype.__name__):
            compare(student(dtype), k, "k", mistakes=mistakes)


@exercise(
    "Change the unknowns to z = x / scale. Which matrix multiplies z, and which z is wanted?",
    "A @ x equals (A * scale) @ z. Find the least-norm z, and turn it back into x.",
    "With dependent columns, A.T @ A has no inverse: use lstsq from helpers.",
)
def least_scaled_norm(student: Student) -> None:
    rng = np.random.default_rng(3)
    for m, n, rank in [(2, 4, 2), (9, 5, 3), (6, 3, 3)]:
        # Copies of columns, with signs, are dependent without any rounding error.
        copies = np.eye(rank)[:, np.arange(n) % rank] * rng.choice([-1, 1], n)
        B, y, scale = rng.normal(size=(m, rank)), rng.normal(size=m), rng.uniform(0.3, 3, n)
        x, plain, inverted = (
            s * (np.linalg.pinv(copies * s) @ np.linalg.pinv(B) @ y)
            for s in (scale, np.ones(n), 1 / scale)
        )
        mistakes = {
            "That is the plain least-norm solution, which ignores scale.": plain,
            "That is x / scale: change back to the original unknowns.": x / scale,
            "You have made x * scale short, not x / scale.": inverted,
        }
        with case("for a {} by {} matrix of rank {}", m, n, rank):
            answer = student(B @ copies, y, scale)
            compare(answer, x, "x", tolerance=1e-6, mistakes=mistakes)


@exercise(
    "If a is row i of A, then P[i, i] = a @ inverse(A.T @ A) @ a.",
    "Z = np.linalg.solve(A.T @ A, A.T) has one column for each row of A. "
    "Multiply A by Z.T entry by entry, and sum along the rows.",
)
def row_leverages(student: Student) -> None:
    rng = np.random.default_rng(4)
    for m, n in [(7, 3), (20, 1), (5, 5)]:
        A = rng.normal(size=(m, n))
        P = A @ np.linalg.pinv(A)
        mistakes = {
            "Return only the diagonal of P.": P,
            "The inverse of A.T @ A is missing from the middle.": np.diag(A @ A.T),
            "That is the diagonal of I - P.": 1 - np.diag(P),
        }
        with case("for a {} by {} matrix", m, n):
            compare(student(A), np.diag(P), "h", mistakes=mistakes)


@exercise(
    "Replace y[i] by the prediction made without row i. That row then has no residual, so the "
    "fit to all the altered data is the fit without row i.",
    "Lowering y[i] by e[i] lowers its fitted value by h[i] e[i], so e[i] = r[i] + h[i] e[i].",
    "To test one entry, fit np.delete(A, i, axis=0) and np.delete(y, i).",
    needs=["row_leverages"],
)
def leave_one_out_residuals(student: Student) -> None:
    rng = np.random.default_rng(5)
    for m, n in [(9, 3), (25, 6), (4, 1)]:
        A, y = rng.normal(size=(m, n)), rng.normal(size=m)
        P = A @ np.linalg.pinv(A)
        r, rest = y - P @ y, 1 - np.diag(P)
        mistakes = {
            "Those are the ordinary residuals, from a fit that saw every row.": r,
            "Leaving a row out makes its residual larger, not smaller.": r * rest,
            "Those are the predictions: subtract them from y.": y - r / rest,
        }
        with case("for a {} by {} matrix", m, n):
            compare(student(A, y), r / rest, "e", mistakes=mistakes)
