"""Pictures for lesson 08: random features on patches."""

from functools import lru_cache
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from numpy.linalg import norm

from helpers import RandomFeatures, helmholtz, helmholtz_exact, solve_rfm
from helpers.figures.controls import Number, number
from helpers.figures.slider import Slider, Update
from helpers.figures.style import (
    COMPUTED,
    DECADES,
    ERROR,
    EXACT,
    FIT,
    GUIDE,
    SERIES,
    TRUTH,
    Picture,
    envelope,
    legend,
    panels,
)
from helpers.inputs import Array
from helpers.language import say

WAVENUMBERS = [factor * 10**power for power in range(5) for factor in (1, 1.5, 2, 3, 5, 7)]
FINEST = 150  # the largest k whose waves can be told apart in the slider's first panel


def blocks(A: Array, features: RandomFeatures, n_patches: int) -> Figure:
    """Show six features on each patch, and where the stacked matrix is not zero."""
    figure = Picture()
    left, right = panels(
        figure,
        {"title": "Six features on each patch", "xlabel": "x", "ylabel": "feature"},
        {"title": "Non-zero entries of A", "xlabel": "column", "ylabel": "row"},
    )
    t, (rows, columns) = np.linspace(-1, 1, 50), A.nonzero()
    is_join = np.count_nonzero(A, axis=1)[rows] > features.n_features
    for j, colour in zip(range(n_patches), cycle(SERIES), strict=False):
        left.plot((j + (t + 1) / 2) / n_patches, features(t)[:, :6], color=colour, linewidth=1)
        own = (columns // features.n_features == j) & ~is_join
        right.plot(columns[own], rows[own], "s", color=colour, markersize=2)
    right.plot(columns[is_join], rows[is_join], "_", color=EXACT, markersize=9, label="joins")
    right.invert_yaxis()
    return legend(figure)


def patch_widths(x: Array, computed: Array, exact: Array | None, edges: Array) -> Figure:
    """Show a real or complex solution, with the exact one if it is known, and the patch widths."""
    figure, widths = Picture(height=3.1), np.diff(edges)
    left, right = panels(
        figure,
        {"title": "Solution", "xlabel": "x", "ylabel": "u"},
        {
            "title": "1 patch" if len(widths) == 1 else say("{:,} patches", len(widths)),
            "xlabel": "x",
            "ylabel": "patch width",
            "yscale": "log",
            "xlim": (edges[0], edges[-1]),
            "ylim": decades_around(widths),
        },
        widths=[2, 1],
    )
    # With zero in view, a constant solution is not magnified into rounding noise.
    left.update_datalim([(x[0], 0)])
    if np.iscomplexobj(computed):
        left.plot(x, computed.real, **COMPUTED, label="real part")
        left.plot(x, computed.imag, color=SERIES[1], linewidth=2, label="imaginary part")
    else:
        left.plot(x, computed, **COMPUTED, label="random features")
    if exact is not None:
        for part in [exact.real, exact.imag] if np.iscomplexobj(exact) else [exact]:
            left.plot(x, part, **TRUTH, label="exact")
    right.tick_params(which="minor", labelleft=False)
    right.plot(edges[:-1] + widths / 2, widths, "o", color=FIT, markersize=3, clip_on=False)
    return legend(figure)


def decades_around(values: Array) -> tuple[float, float]:
    """Return a power of ten on each side, so that an axis has numbers even for equal values."""
    room = 1.1  # keeps a value that is itself a power of ten off the frame
    low, high = np.log10([values.min() / room, values.max() * room])
    return 10 ** np.floor(low), 10 ** np.ceil(high)


def zoom_slider() -> Slider:
    """Solve the homework problem for k up to 10⁵, and look at a few of its waves."""
    return Slider(
        zoom_scene,
        height=3.6,
        k=Number("k", 1000, [*WAVENUMBERS, 10**5], wide=True),
        position=number("window position", 0.3, 0, 1, 0.01),
        waves=number("waves in window", 6, 1, 20),
    )


def zoom_scene(figure: Figure) -> Update:
    wave = {"ylabel": "u times 2k", "xlim": (0, 1), "ylim": (-1.1, 1.1)}
    whole, zoom, errors = panels(
        figure,
        {"title": "Whole interval", "xlabel": "x", **wave},
        {"title": "Window", "xlabel": "fraction of the window", **wave},
        {
            "title": "Error",
            "xlabel": "x",
            "ylabel": "error, relative to the largest |u|",
            "xlim": (0, 1),
            **DECADES,
        },
        widths=[1, 2, 1],
    )
    (outline,) = whole.fill([0], [0], color=FIT, linewidth=0.8, closed=False, animated=True)
    (frame,) = whole.plot([], color=SERIES[1], linewidth=2, label="window", animated=True)
    (edges,) = zoom.plot([], "--", color=GUIDE, linewidth=1, label="patch edges", animated=True)
    (fit,) = zoom.plot([], **COMPUTED, label="random features", animated=True)
    (exact,) = zoom.plot([], **TRUTH, label="exact", animated=True)
    (error,) = errors.plot([], color=ERROR, linewidth=1, animated=True)
    legend(figure)

    @lru_cache(maxsize=1)  # moving the window leaves the solution and the outer panels as they are
    def solve(k: float) -> tuple:
        u, truth, x = solve_rfm(helmholtz(k)), helmholtz_exact(k), np.linspace(0, 1, 400)
        computed, true = u(x), truth(x)
        outline.set_fill(k > FINEST)
        if k > FINEST:  # the waves merge into a band, as high as their amplitude
            height = 2 * np.hypot(k * computed[::21], u(x[::21], derivative=1))
            outline.set_xy(np.r_[np.c_[x[::21], height], np.c_[x[::21], -height][::-1]])
        else:
            outline.set_xy(np.c_[x, 2 * k * computed])
        error.set_data(*envelope(x, (computed - true) / abs(true).max(), 8))
        return u, truth, norm(computed - true) / norm(true)

    def update(k: float, position: float, waves: int) -> str:
        u, truth, relative_error = solve(k)
        width = min(1, 2 * np.pi * waves / k)
        start, fraction = position * (1 - width), np.linspace(0, 1, 100 + 10 * waves)
        x = start + width * fraction
        fit.set_data(fraction, 2 * k * u(x))
        exact.set_data(fraction, 2 * k * truth(x))
        frame.set_data(x[[0, -1, -1, 0, 0]], [-1.05, -1.05, 1.05, 1.05, -1.05])
        seen = (u.edges[slice(*np.searchsorted(u.edges, x[[0, -1]]))] - start) / width
        edges.set_data(np.repeat(seen, 3), np.tile([-1.1, 1.1, np.nan], len(seen)))
        return say(
            "k = {:g}: {:,} patches, relative error {:.0e}. Window from x = {:.5f} to {:.5f}.",
            k,
            u.n_patches,
            relative_error,
            x[0],
            x[-1],
        )

    return update
