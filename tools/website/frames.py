"""Draw a lesson's slider at many settings, so that a page can move it with no Python.

The fixed parts are saved once, and each frame holds only the pixels that differ from them.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from PIL import Image

from helpers.figures.controls import Number
from helpers.figures.slider import CAPTION_HEIGHT, Slider, Update
from helpers.language import ENGLISH, translate_label, use_language
from tools.cells import execute_cell
from tools.website.settings import ALL, Tab

DPI = 150  # 1.5 times a notebook's, for phones and projectors
SLIDER_CALL = re.compile(r"^\w+_slider\(.*\)\Z", re.MULTILINE)

FrameIndices = dict[tuple[Any, ...], int]  # by the values of all of a slider's controls


def is_slider_cell(cell: Any) -> bool:
    return cell.cell_type == "code" and SLIDER_CALL.search(cell.source) is not None


def build_slider(source: str, language: str, model: Slider | None = None) -> Slider:
    """Run a slider's cell, and return its slider at `DPI`, with the layout of `model` if given."""

    def draw_scene(figure: Figure) -> Update:
        update = original.scene(figure)
        if model:
            figure.set_layout_engine("none")
            for axes, model_axes in zip(figure.axes, model.figure.axes, strict=True):
                axes.set_position(model_axes.get_position(original=True))
        return update

    with use_language(language):
        original = execute_cell(source, {})
        height = original.figure.get_figheight()
        return Slider(draw_scene, height=height, dpi=DPI, **original.controls)


def get_stops(control: Any) -> list[Any]:
    return list(control.stops if isinstance(control, Number) else control.options.values())


def describe_control(name: str, control: Any, translated: Any, tab: Tab) -> dict[str, Any]:
    """Return a control's label, values and initial index in `tab`. A fixed one has one value.

    The values are those of the English `control`, and the texts those of `translated`.
    """
    initial = tab.initial.get(name, control.value)
    values = tab.grid.get(name, [initial])
    values = get_stops(control) if values == ALL else list(values)
    if initial not in values:
        raise ValueError(f"{name} starts at {initial!r}, which is not in its grid {values}")
    is_number = isinstance(control, Number)
    labels = {} if is_number else dict(zip(get_stops(control), translated.options, strict=True))
    return {
        "name": name,
        "label": (translated.handle if is_number else translated).description,
        "isNumber": is_number,
        "values": values,
        "texts": [f"{value:.10g}" if is_number else labels[value] for value in values],
        "initialIndex": values.index(initial),
    }


def describe_tab(
    slider: Slider, translated: Slider, tab: Tab, frame_indices: FrameIndices
) -> dict[str, Any]:
    """Return a tab's controls and its frames in row-major order. Add those to `frame_indices`."""
    if unknown_names := (tab.grid | tab.initial).keys() - slider.controls.keys():
        raise ValueError(f"the slider has no control called {', '.join(unknown_names)}")
    controls = [
        describe_control(name, control, translated.controls[name], tab)
        for name, control in slider.controls.items()
    ]
    combinations = product(*(control["values"] for control in controls))
    return {
        "questions": list(tab.questions),
        "controls": controls,
        "frames": [frame_indices.setdefault(values, len(frame_indices)) for values in combinations],
    }


def measure_regions(slider: Slider) -> dict[str, list[list[int]]]:
    """Return the left, top, width and height of each panel and legend, for a phone to stack."""
    figure = slider.figure
    width, height = slider.canvas.get_width_height()
    panels = [axes.get_tightbbox() for axes in figure.axes if axes.get_label() != "<colorbar>"]
    lefts = sorted(box.x0 for box in panels if box)
    legends = [legend.get_window_extent().padded(4) for legend in figure.legends]
    top, bottom = height - CAPTION_HEIGHT * DPI, max((box.y1 for box in legends), default=0)

    def to_region(box: Bbox) -> list[int]:
        return [round(pixels) for pixels in (box.x0, height - box.y1, box.width, box.height)]

    edges = pairwise([0, *(left - 2 for left in lefts[1:]), width])
    return {
        "panels": [to_region(Bbox.from_extents(left, bottom, right, top)) for left, right in edges],
        "legends": [to_region(box) for box in legends],
    }


def save_frame(slider: Slider, values: Iterable[Any], path: Path) -> None:
    """Paint `slider` at `values`, and save the pixels that differ from its background."""
    pixels = np.array(slider.paint(dict(zip(slider.controls, values, strict=True))))
    packed = pixels.view(np.uint32)  # one number for each pixel
    packed[packed == np.asarray(slider.background).view(np.uint32)] = 0  # transparent
    quantized = Image.fromarray(pixels).quantize(method=Image.Quantize.FASTOCTREE)
    quantized.save(path, lossless=True, method=2, quality=30)  # more effort saves only 1%


def has_moving_words(slider: Slider, language: str) -> bool:
    """Return whether the English `slider`'s last frame has text that differs in `language`."""
    texts = (text for artist in slider.moving for text in artist.findobj(Text))
    labels = (text.get_text() for text in texts if text.get_visible())
    return any(translate_label(label, language) != label for label in labels)


def translate_values(values: Iterable[Any], english: Slider, translated: Slider) -> Iterator[Any]:
    """A menu that a lesson's cell defines has translated values, in the same order."""
    for value, (name, control) in zip(values, english.controls.items(), strict=True):
        is_number = isinstance(control, Number)
        other_stops = get_stops(translated.controls[name])
        yield value if is_number else other_stops[get_stops(control).index(value)]


def draw_frames(sources: dict[str, str], tabs: list[Tab], output_directory: Path) -> dict[str, Any]:
    """Save the frames of a slider, given its cell in each language. Return its descriptions.

    A frame is shared by all languages, unless it has words in it.
    """
    english = build_slider(sources[ENGLISH], ENGLISH)
    frame_indices: FrameIndices = {}
    sliders: dict[str, Slider] = {}
    descriptions: dict[str, Any] = {}
    output_directory.mkdir(parents=True)
    for language, source in sources.items():
        slider = english if language == ENGLISH else build_slider(source, language, english)
        background = Image.fromarray(np.asarray(slider.background)).convert("RGB")
        background.save(output_directory / f"fixed-{language}.png")
        sliders[language] = slider
        descriptions[language] = measure_regions(slider) | {
            "language": language,
            "width": background.width,
            "description": repr(slider.figure),
            "tabs": [describe_tab(english, slider, tab, frame_indices) for tab in tabs],
            "captions": [],
            "translatedFrames": [],
        }
    for values, index in frame_indices.items():
        save_frame(english, values, output_directory / f"{index}.webp")
        for language, description in descriptions.items():
            description["captions"].append(translate_label(english.caption.get_text(), language))
            if has_moving_words(english, language):
                translated_values = translate_values(values, english, sliders[language])
                path = output_directory / f"{index}-{language}.webp"
                save_frame(sliders[language], translated_values, path)
                description["translatedFrames"].append(index)
    return descriptions
