"""One look for every picture. Nothing here uses pyplot."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.typing import ArrayLike

from helpers.inputs import Array
from helpers.language import get_language, joined, say, translate_label

# One colour per role, from Okabe and Ito's palette for colour-blind readers.
DATA, FIT, EXACT, ERROR = "#009E73", "#0072B2", "#000000", "#D55E00"
GUIDE = "#808080"  # bounds, cut-offs and other lines to compare with
# Alternatives that are compared in one panel take these in turn.
SERIES = [FIT, "#E69F00", "#CC79A7", "#56B4E9", DATA, ERROR]
# A thin dashed line on a pale wide one: both can be seen where they agree.
COMPUTED: dict[str, Any] = {"color": "#7FBCE0", "linewidth": 3.5}
TRUTH: dict[str, Any] = {"color": EXACT, "linewidth": 1, "linestyle": "--", "zorder": 3}
SIGNED, MAGNITUDE = "RdBu_r", "cividis"  # colour maps
DECADES = {"yscale": "log", "ylim": (1e-17, 10), "yticks": [1e-16, 1e-12, 1e-8, 1e-4, 1]}


class Picture(Figure):
    """A figure that shows itself when it is the last value in a cell.

    Its text is translated when it is drawn, into the language in which it was created.
    """

    def __init__(self, width: float = 9, height: float = 3.5, dpi: int = 100) -> None:
        super().__init__(figsize=(width, height), dpi=dpi, layout="constrained")
        FigureCanvasAgg(self)
        self.language = get_language()

    def translate_texts(self, artist: Artist) -> None:
        """Translate each text in `artist`, which is this figure or a part of it."""
        for text in artist.findobj(Text):
            text.set_text(translate_label(text.get_text(), self.language))

    def draw(self, renderer: RendererBase) -> None:
        self.translate_texts(self)
        super().draw(renderer)

    def __repr__(self) -> str:
        """Return the titles, axes and legend, for text/plain and a slider's ARIA label."""
        parts = [describe_panel(axes) for axes in self.axes if axes.get_label() != "<colorbar>"]
        if labels := [text.get_text() for legend in self.legends for text in legend.texts]:
            parts.append(say("Legend: {}.", joined(labels, "; ")))
        return translate_label(joined(parts), self.language).replace("$", "")

    def _repr_png_(self) -> bytes:
        file = BytesIO()
        self.savefig(file, format="png", metadata={"Software": None})
        return file.getvalue()


def describe_panel(axes: Axes) -> str:
    title, x_label, y_label = axes.get_title(), axes.get_xlabel(), axes.get_ylabel()
    return joined(
        [
            say("A plot titled “{}”.", title) if title else say("A plot."),
            say("Horizontal axis: {}.", x_label) if x_label else "",
            say("Vertical axis: {}.", y_label) if y_label else "",
        ]
    )


def panels(
    figure: Figure, *settings: Mapping[str, Any], widths: Sequence[float] | None = None
) -> list[Axes]:
    """Add panels side by side. Each has its own settings for `Axes.set`, such as `xlabel`."""
    row = list(figure.subplots(1, len(settings), squeeze=False, width_ratios=widths)[0])
    for axes, setting in zip(row, settings, strict=True):
        axes.set(axisbelow=True, **setting)
        axes.set_prop_cycle(color=SERIES)
        axes.title.set_fontsize(11)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
    return row


def legend(figure: Figure) -> Figure:
    """Name everything that has a label, below the panels, where it can cover no curve."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    columns = len(entries) if len(entries) <= 4 else 3
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
    )
    return figure


def envelope(x: Array, error: Array, group: int) -> tuple[Array, Array]:
    """Return the largest |error| in each group of neighbours: easier to read than noise."""
    starts = np.arange(0, len(x), group)
    return x[starts], np.maximum.reduceat(abs(error), starts)


def curves(
    x: ArrayLike,
    lines: Mapping[str, ArrayLike],
    *,
    guides: Mapping[str, ArrayLike] | None = None,
    marker: str = "",
    **settings: Any,
) -> Figure:
    """Plot named curves over one x in one panel, with any `guides` in grey."""
    figure = Picture(7.5)
    (axes,) = panels(figure, settings)
    # Curves differ in shape as well as colour, for readers who cannot tell the colours apart.
    shapes = cycle([f"-{each}" for each in f"{marker}s^Dv"] if marker else ["-", "--", "-.", ":"])
    for label, y in lines.items():
        axes.plot(x, y, next(shapes), markersize=4, label=label)
    for (label, y), dashes in zip((guides or {}).items(), ["--", ":", "-."], strict=False):
        axes.plot(x, y, dashes, color=GUIDE, label=label)
    return legend(figure)
