"""The tabs of each lesson's slider, which decide the frames that the build draws."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import pi
from typing import Any

ALL = "all stops"
PREDICTION = 0  # the items of "Try these" are numbered from 1


@dataclass(frozen=True)
class Tab:
    """A set of controls for some of a lesson's questions. Every combination has a frame.

    Parameters
    ----------
    questions : sequence of int
        `PREDICTION`, and numbers of items in "Try these".
    grid : dict
        The values of each adjustable control, or `ALL` for those that the notebook offers.
    initial : dict
        Initial values that differ from the notebook's. A control that is not in `grid` is fixed.
    """

    questions: Sequence[int]
    grid: dict[str, Any]
    initial: dict[str, Any] = field(default_factory=dict)


WAVENUMBERS = sorted([*range(1, 31), 20.5, *range(35, 100, 5), *range(100, 201, 10)])
NOTES_WEIGHTS = "1, as in the notes"

# By the lesson's number. These items change code, so no frame can show them.
NOTEBOOK_ONLY_QUESTIONS = {"09": [3]}
TABS = {
    "00": [Tab([PREDICTION, 1, 2], {"k": WAVENUMBERS, "weights": ["1.5 k + 5", NOTES_WEIGHTS]})],
    "01": [
        Tab([PREDICTION, 1, 2], {"w": [0, 20, 80], "b": ALL}),
        Tab([3], {"w": range(20, 51), "b": [3000, 3200, *range(3320, 4041, 40), 4200]}),
    ],
    "02": [Tab([PREDICTION, 1, 2, 3], {"power": ALL, "residual": ALL})],
    "03": [Tab([PREDICTION, 1, 2, 3, 4], {"step": ALL, "pivoting": ALL})],
    "04": [Tab([PREDICTION, 1, 2, 3, 4], {"rank": ALL, "noise": [1e-8, 1e-5, 1e-3, 1e-1]})],
    "05": [
        Tab(
            [PREDICTION, 1, 2, 3],
            {"width": ALL, "weight_range": [1, 5, 10, 50, 300], "activation": ["tanh", "sin"]},
        ),
        Tab([4], {"width": [15, 40, 120], "seed": ALL}, {"width": 15}),
    ],
    "06": [
        Tab([PREDICTION, 1, 5], {"k": WAVENUMBERS, "weights": ALL, "width": [80, 150]}),
        Tab(
            [2],
            {"k": WAVENUMBERS, "width": [150, 300]},
            {"k": 1, "weights": NOTES_WEIGHTS, "activation": "tanh"},
        ),
        Tab(
            [3],
            {"weights": ALL, "activation": ALL, "width": [150, 300]},
            {"k": 100, "weights": NOTES_WEIGHTS, "activation": "tanh"},
        ),
        Tab([4], {"width": range(10, 151, 10), "seed": range(3)}, {"k": 100}),
        Tab([6], {"k": [6, 6.283, 6.2831853, 2 * pi, 6.5]}, {"k": 6}),
    ],
    "07": [Tab([PREDICTION, 1, 2, 3], {"step": ALL, "k": ALL, "start": ALL})],
    "08": [
        Tab([PREDICTION, 1, 3], {"k": ALL, "waves": [1, 6]}),
        Tab([2], {"position": ALL}, {"k": 100_000, "waves": 1}),
    ],
    "09": [
        Tab([PREDICTION], {"k": [5, 10, 15, 20, 30, 40], "m": [400, 800], "W": [12, 24, 48]}),
        Tab([1, 2], {"k": [10, 20], "W": range(4, 41, 4)}),
    ],
    "10": [
        Tab([PREDICTION], {"length": [0.1, 0.2, 0.5, 1], "noise": [0, 0.1, 1]}),
        Tab([1, 4], {"start": ALL, "length": [0.1, 0.3, 0.5, 1]}),
        Tab([2, 3], {"length": [0.1, 1], "noise": [0.1, 1], "seed": range(6)}, {"start": 40}),
    ],
    "11": [
        Tab([PREDICTION, 1, 2, 3], {"length": ALL, "width": [100, 200], "handed_on": ALL}),
        Tab([4], {"width": [75, 100, 200], "seed": range(6)}),
    ],
}
