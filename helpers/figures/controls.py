"""The controls of a `Slider`: a number that can be dragged or typed, and a menu."""

import math
import re
from collections.abc import Sequence
from html import escape
from typing import Any
from unicodedata import normalize

import ipywidgets as widgets
import numpy as np
import traitlets

from helpers.language import get_language, say, translate_label

LABEL = {"description_width": "130px"}
NARROW, WIDE = "430px", "98%"  # two to a row, or one
UNREADABLE_NOTICE = say(
    "“{text}” is not a number, so the value is still {value}. Type one like 6.28 or 1e-3."
)
ADJUSTED_NOTICE = say("This control cannot take {text}, so it uses the nearest value, {value}.")
SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹]+")
NUMBER_REWRITE_RULES = [
    ("。", "."),
    ("−", "-"),
    (",(?=000)", ""),  # 6,283 could also mean 6.283
    (r"(?<![\d.-])10(\^|\*\*)", "1e"),
    (r"(?<=\d) *(?=π|pi)", "*"),
    ("(π|pi)$", str(math.pi)),
]


class Number(widgets.HBox, widgets.ValueWidget):
    """A handle that moves between `stops`, beside a box that shows the value and takes typing.

    A typed number goes to the nearest stop. With `between`, it is used as typed if it is in range.
    With `on_release`, the value changes only when a drag ends.
    """

    value = traitlets.Any()

    def __init__(
        self,
        label: str,
        value: float,
        stops: Sequence[float],
        *,
        between: bool = False,
        wide: bool = False,
        on_release: bool = False,
    ) -> None:
        self.stops, self.between = list(stops), between
        self.language = get_language()
        self.handle = widgets.IntSlider(
            max=len(stops) - 1,
            description=translate_label(label),
            readout=False,
            continuous_update=not on_release,
            style=LABEL,
            layout={"flex": "1"},
        )
        box_width = "170px" if between else "85px"  # for every digit of a float, or of a stop
        self.box = widgets.Text(continuous_update=False, layout={"width": box_width})
        self.error = widgets.HTML(layout={"width": "100%", "margin": "0"})
        layout = {"width": WIDE if wide else NARROW, "flex_flow": "row wrap"}
        super().__init__([self.handle, self.box, self.error], layout=layout)
        self.handle.observe(self.dragged, "value")
        self.box.observe(self.typed, "value")
        self.choose(value)

    def nearest(self, number: float) -> int:
        """Return the index of the stop that is nearest to a number."""
        return int(abs(np.subtract(self.stops, self.clipped(number))).argmin())

    def clipped(self, number: float) -> float:
        return min(max(number, self.stops[0]), self.stops[-1])

    def choose(self, number: float) -> None:
        self.value = self.clipped(number) if self.between else self.stops[self.nearest(number)]

    @traitlets.observe("value")
    def show(self, change: object = None) -> None:
        self.handle.value, self.box.value = self.nearest(self.value), self.text()
        self.error.value = ""

    def text(self) -> str:
        """Return the shortest text that identifies the value among those that it can take."""
        return str(self.value).removesuffix(".0") if self.between else f"{self.value:.10g}"

    def dragged(self, change: Any) -> None:
        if change.new != self.nearest(self.value):  # or else `show` has moved it
            self.value = self.stops[change.new]

    def typed(self, change: Any) -> None:
        if change.new == self.text():  # `show` has written it
            return
        typed_number = parse_number(change.new)
        if not math.isnan(typed_number):
            self.choose(typed_number)
        self.show()
        if not math.isclose(typed_number, self.value):
            notice = UNREADABLE_NOTICE if math.isnan(typed_number) else ADJUSTED_NOTICE
            # Filled in after translation, so that the typed text is quoted as it is.
            template = translate_label(notice, self.language)
            message = template.format(text=change.new, value=self.text())
            self.error.value = f"<b>{escape(message)}</b>"


def parse_number(text: str) -> float:
    """Read a number as the lessons write it, such as 100,000, 10⁵ or 2π, or return NaN."""
    text = SUPERSCRIPT.sub(r"^\g<0>", text)  # or normalizing would turn 10² into 102
    text = normalize("NFKC", text).lower().strip()  # a Chinese keyboard's characters
    for pattern, replacement in NUMBER_REWRITE_RULES:
        text = re.sub(pattern, replacement, text)
    try:
        return math.prod(map(float, re.split("[*×]", text)))
    except ValueError:
        return math.nan


def get_displayed_state(control: Any) -> list[str]:
    """Return the value of each input element of a control, as the browser reports it."""
    if isinstance(control, Number):
        return [str(control.handle.value), control.box.value]
    return [control.label]


def number(
    label: str, value: float, low: float, high: float, step: float = 1, **options: bool
) -> Number:
    """Return a `Number` in even steps: whole numbers if `low` and `step` are."""
    stops = [round(low + step * i, 10) for i in range(round((high - low) / step) + 1)]
    return Number(label, value, stops, **options)


def choice(label: str, options: Sequence[str]) -> Any:
    """Return a menu, set to its first entry. Its `options` map each label to its English value."""
    return widgets.Dropdown(
        options={translate_label(option): option for option in options},
        description=translate_label(label),
        style=LABEL,
        layout={"width": NARROW},
    )
