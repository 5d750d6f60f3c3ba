"""Pictures for lesson 04: deblurring by a truncated SVD, and low-rank approximation."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from numpy.linalg import norm

from helpers.figures.controls import Number, number
from helpers.figures.slider import Slider, Update
from helpers.figures.style import (
    COMPUTED,
    DATA,
    ERROR,
    EXACT,
    FIT,
    GUIDE,
    SERIES,
    TRUTH,
    Picture,
    legend,
    panels,
)
from helpers.inputs import Array
from helpers.language import say

L_CURVE = {
    "title": "L-curve",
    "xlabel": "residual ‖Ax − y‖",
    "ylabel": "size ‖x‖",
    "xscale": "log",
    "yscale": "log",
}


def signals(t: Array, truth: Array, cases: Mapping[str, Array], data: tuple = ()) -> Figure:
    """Show each estimate beside the true signal, after a panel for any `data`, a pair (s, y)."""
    figure = Picture(height=3.1)
    titles = ["What we measure", *cases] if data else cases
    row = panels(figure, *({"title": each, "xlabel": "t", "ylabel": "signal"} for each in titles))
    for axes in row:
        axes.plot(t, truth, **TRUTH, label="true signal")
    if data:
        row.pop(0).plot(*data, ".", color=DATA, markersize=4, label="blurred, noisy data")
    for axes, x in zip(row, cases.values(), strict=True):
        axes.plot(t, x, **COMPUTED, label="estimate")
    return legend(figure)


def circle_and_ellipse(A: Array) -> Figure:
    """Show the unit circle with v₁ and v₂, and their images under a 2 × 2 matrix."""
    figure = Picture(7.5, 3.9)
    Vt = np.linalg.svd(A).Vh
    frame = {"xlabel": "first entry", "ylabel": "second entry", "aspect": 1}
    left, right = panels(
        figure, {"title": "All x of length 1", **frame}, {"title": "Their images Ax", **frame}
    )
    angle = np.linspace(0, 2 * np.pi, 200)
    circle = np.array([np.cos(angle), np.sin(angle)])
    for axes, matrix, names in [(left, np.eye(2), ["v₁", "v₂"]), (right, A, ["σ₁u₁", "σ₂u₂"])]:
        size = 1.25 * max(1, float(norm(matrix, 2)))
        axes.set(xlim=(-size, size), ylim=(-size, size))
        axes.plot(*matrix @ circle, color=GUIDE)
        for tip, name, colour in zip(Vt @ matrix.T, names, SERIES, strict=False):
            arrow = {"arrowstyle": "-|>", "color": colour, "lw": 2, "shrinkA": 0, "shrinkB": 0}
            axes.annotate("", tuple(tip), (0, 0), arrowprops=arrow)
            x, y = tip + 0.15 * size * tip / (norm(tip) or 1)
            axes.text(x, y, name, ha="center", va="center")
    return figure


def waves(t: Array, vectors: Mapping[str, Array]) -> Figure:
    """Show each singular vector in a panel of its own, under its title."""
    figure = Picture(height=2.6)
    settings = ({"title": title, "xlabel": "t", "ylabel": "entry of v"} for title in vectors)
    for axes, v in zip(panels(figure, *settings), vectors.values(), strict=True):
        axes.plot(t, v, color=FIT)
    return figure


def plot_low_rank(dates: Array, table: Array, approximations: Mapping[int, Array]) -> Figure:
    """Plot the singular values of the CO₂ `table`, and its last five rows against `dates`.

    `approximations` maps each rank to a matrix with the shape of `table`.
    """
    figure = Picture()
    spectrum, record = panels(
        figure,
        {"title": "Singular values", "xlabel": "index i", "ylabel": "σ (ppm)", "yscale": "log"},
        {"title": "The last five years", "xlabel": "year", "ylabel": "CO₂ − mean (ppm)"},
        widths=[1, 2],
    )
    sigma = np.linalg.svdvals(table)
    spectrum.plot(np.arange(1, len(sigma) + 1), sigma, "o", color=EXACT, markersize=4)
    spectrum.locator_params(axis="x", integer=True)
    rows = slice(-5, None)
    record.plot(dates[rows].ravel(), table[rows].ravel(), ".", color=DATA, label="data", zorder=3)
    for (rank, matrix), style in zip(approximations.items(), cycle(["--", "-"]), strict=False):
        record.plot(dates[rows].ravel(), matrix[rows].ravel(), style, label=say("rank {}", rank))
    return legend(figure)


def l_curve(residuals: Array, sizes: Array, errors: Array, marked: Mapping[int, str]) -> Figure:
    """Show the L-curve and the error for ranks 1, 2, ..., with a marker at some ranks."""
    figure = Picture()
    settings = {"title": "Error (needs the true signal)", "xlabel": "rank kept r", "yscale": "log"}
    left, right = panels(figure, L_CURVE, {**settings, "ylabel": "relative error"})
    ranks = np.arange(1, len(errors) + 1)
    for axes, x, y, colour in [(left, residuals, sizes, FIT), (right, ranks, errors, ERROR)]:
        axes.plot(x, y, ".-", color=colour, linewidth=1, markersize=4)
        for rank, marker in marked.items():
            point, label = (x[rank - 1], y[rank - 1]), f"r = {rank}"
            axes.plot(*point, marker, color=EXACT, fillstyle="none", markersize=10, label=label)
    return legend(figure)


def truncation_slider() -> Slider:
    """Deblur a synthetic signal with sharp edges, for any rank kept and any noise level."""
    t, s = np.linspace(0, 1, 80), np.linspace(0, 1, 120)
    truth = (abs(t - 0.3) < 0.12) + np.exp(-(((t - 0.7) / 0.04) ** 2))
    A = np.exp(-0.5 * ((s[:, None] - t) / 0.025) ** 2)
    A /= A.sum(axis=1, keepdims=True)
    U, sigma, Vt = np.linalg.svd(A, full_matrices=False)
    pattern, index = np.random.default_rng(0).normal(size=len(s)), np.arange(1, len(t) + 1)

    def scene(figure: Figure) -> Update:
        spectrum, signal, corner = panels(
            figure,
            {"title": "Spectrum", "xlabel": "index i", "ylabel": "size", "yscale": "log"},
            {"title": "Reconstruction", "xlabel": "t", "ylabel": "signal", "ylim": (-0.6, 1.6)},
            {**L_CURVE, "xlim": (1e-8, 30), "ylim": (0.5, 1e9)},
        )
        spectrum.set_ylim(1e-11, 30)
        spectrum.plot(index, sigma, "-.", color=EXACT, linewidth=1, label="singular values σ")
        (dots,) = spectrum.plot([], ".", color=DATA, markersize=4, label="|b|", animated=True)
        level = spectrum.axhline(1, color=GUIDE, linestyle="--", label="noise", animated=True)
        cut = spectrum.axvline(1, color=ERROR, label="rank kept", animated=True)
        signal.plot(t, truth, **TRUTH, label="true signal", animated=True)
        (fit,) = signal.plot([], **COMPUTED, label="estimate", animated=True)
        (curve,) = corner.plot([], color=FIT, linewidth=1, animated=True)
        (here,) = corner.plot([], "o", color=ERROR, animated=True)
        legend(figure)

        def update(rank: int, noise: float) -> str:
            y = A @ truth + noise * pattern
            b = U.T @ y
            X = np.cumsum((b / sigma)[:, None] * Vt, axis=0)  # row r − 1 keeps r terms
            residuals, sizes = norm(X @ A.T - y, axis=1), norm(X, axis=1)
            dots.set_data(index, abs(b))
            level.set_ydata([noise] * 2)
            cut.set_xdata([rank + 0.5] * 2)
            fit.set_data(t, X[rank - 1])
            curve.set_data(residuals, sizes)
            here.set_data([residuals[rank - 1]], [sizes[rank - 1]])
            error = norm(X[rank - 1] - truth) / norm(truth)
            return say(
                "Rank {}: relative error {:.4g}, residual {:.3g}", rank, error, residuals[rank - 1]
            )

        return update

    return Slider(
        scene,
        rank=number("rank kept r", 20, 1, len(t)),
        noise=Number("noise level", 1e-3, [10.0**power for power in range(-8, 0)]),
    )
