from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from helpers.figures.controls import Number, number, parse_number
from helpers.figures.lesson_04 import truncation_slider
from helpers.figures.lesson_06 import k_slider
from helpers.figures.slider import Slider
from tests.figures.every_slider import FACTORIES, settings
from tests.figures.typed_numbers import TYPED_NUMBERS


def pixels(slider):
    return np.asarray(Image.open(BytesIO(slider.image.value)))


def leaves_its_frame(line):
    """Judge by where matplotlib puts the points on the canvas."""
    points = line.get_transform().transform(line.get_xydata())
    points, box = points[~np.isnan(points).any(axis=1)], line.axes.bbox.padded(1e-6)
    return bool(((points < box.min) | (points > box.max)).any())


def require_an_honest_picture(slider):
    assert "give no picture" not in slider.readout.value, slider.values()
    for axes in slider.figure.axes:
        said = any("leaves the frame" in text.get_text() for text in axes.texts)
        assert said == any(map(leaves_its_frame, axes.lines)), (axes.get_title(), slider.values())


@pytest.mark.parametrize("name", FACTORIES)
def test_a_sweep_of_every_control(name):
    slider = FACTORIES[name]()
    for label, control in slider.controls.items():
        start, pictures = control.value, set()
        for value in settings(control, most=3 if "09" in name else 12):
            control.value = value
            require_an_honest_picture(slider)
            pictures.add(slider.image.value)
        assert len(pictures) > 1, f"{label} changes nothing"
        control.value = start
    for end in (0, -1):
        for control in slider.controls.values():
            control.value = settings(control)[end]
            require_an_honest_picture(slider)


def test_a_curve_far_outside_is_named_and_paints_no_solid_block():
    slider = truncation_slider()
    slider.controls["rank"].value = 70
    panel = slider.figure.axes[1]
    assert "“estimate” leaves the frame" in panel.texts[0].get_text()
    rows, columns = slice(75, 205), slice(int(panel.bbox.x0) + 5, int(panel.bbox.x1) - 5)
    assert pixels(slider)[rows, columns, 0].mean() > 180  # the curve's blue has no red in it


def test_a_repainted_frame_equals_a_fresh_one():
    moved = k_slider(k=200)
    moved.controls["k"].value = 10
    assert (pixels(moved) == pixels(k_slider(k=10))).all()


def test_the_saved_picture_is_the_live_picture_below_its_caption():
    slider = k_slider(k=100)
    still, live = np.asarray(Image.open(BytesIO(slider.draw_still())), int), pixels(slider)
    caption_rows, panel_rows = np.split(still, [len(still) - len(live)])
    assert caption_rows.min() < 50  # black text
    assert abs(panel_rows - live).mean() < 1 and abs(panel_rows - live).max() < 32  # of 255


def test_two_sliders_update_their_own_pictures():
    first, second = k_slider(), k_slider()
    before = second.image.value
    first.controls["k"].value = 50
    assert second.draw() == second.image.value == before != first.image.value


def test_an_exception_is_shown_as_text_in_place_of_the_picture_until_it_passes():
    def scene(figure):
        def update(n):
            if n == 2:
                raise ValueError("<i>two</i>")
            return f"n = {n}"

        return update

    slider = Slider(scene, n=number("n", 1, 1, 3))
    slider.controls["n"].value = 2
    assert "ValueError: &lt;i&gt;two" in slider.readout.value
    assert slider.image.layout.visibility == "hidden"
    slider.controls["n"].value = 3
    assert slider.readout.value.endswith(">n = 3</p>")
    assert slider.image.layout.visibility == "visible"


@pytest.mark.parametrize(
    ("typed", "value", "shown"),
    [
        ("100", 100, "100"),
        ("1e2", 100, "100"),
        ("１２０", 100, "100"),  # full-width digits, from a Chinese keyboard
        ("１。１e２", 100, "100"),
        ("1,000", 1000, "1000"),
        ("3π", 10, "10"),
        ("11", 10, "10"),
        ("1e300", 1000, "1000"),
        ("-inf", 1, "1"),
        *((nonsense, 10, "10") for nonsense in ("", "nan", "ten")),
    ],
)
def test_a_typed_number_goes_to_the_nearest_stop(typed, value, shown):
    control = Number("n", 10, [1, 10, 100, 1000])
    control.box.value = typed
    assert (control.value, control.box.value) == (value, shown)
    assert control.stops[control.handle.value] == value
    assert (f"“{typed}” is not a number" in control.error.value) == (typed in ("", "nan", "ten"))
    is_adjusted = typed not in ("100", "1e2", "1,000", "", "nan", "ten")
    assert ("nearest value" in control.error.value) == is_adjusted


def test_typed_text_is_read_as_written_or_refused():
    numbers = {text: parse_number(text) for text in TYPED_NUMBERS}
    assert {text: None if np.isnan(x) else x for text, x in numbers.items()} == TYPED_NUMBERS


def test_a_number_between_stops_is_kept_until_the_handle_moves():
    control, seen = number("k", 10, 1, 200, 0.5, between=True), []
    control.observe(lambda change: seen.append(change.new), "value")
    control.box.value = "6.283"
    control.handle.value += 1
    assert (seen, control.box.value) == ([6.283, 7], "7")
