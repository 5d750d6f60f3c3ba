"""Record the README's picture in each language: python -m tests.browser.record_slider"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from PIL import Image

from helpers.language import LANGUAGES
from least_squares_course.notebook_format.writer import build_notebook
from tests.browser.lab import PICTURES, jupyterlab, run_all
from tools.editions.edition import twin
from tools.translate import ROOT

UP = [1, 4, 7, 10, 13, 17, 20, 24, 27, 30, 36, 42, 49, 55, 61, 68, 74, 80, 87, 93, 100]
COLOUR_COUNT = 32
STEP, PAUSE = 160, 1500  # milliseconds


def record(page):
    """Raise k with the repaired weights, then choose the notes' features and lower it."""
    box, menus = page.locator(".widget-text input").first, page.locator(".widget-dropdown select")
    for wavenumbers in (UP, UP[::-1]):
        for k in wavenumbers:
            box.fill(str(k))
            box.press("Enter")
            box.blur()
            page.wait_for_timeout(600)
            picture = Image.open(BytesIO(page.locator(".widget-vbox").screenshot()))
            yield picture.convert("RGB"), PAUSE if k in (1, 100) else STEP
        menus.nth(0).select_option(index=2)  # the notes' weights
        menus.nth(1).select_option("tanh")


def save_recording(language):
    source = f"""from helpers.figures.lesson_06 import k_slider
from helpers.language import set_language
set_language({language!r})
k_slider()"""
    with TemporaryDirectory() as root, jupyterlab(root) as open_notebook:
        notebook = build_notebook([nbformat.v4.new_code_cell(source)], "", "")
        nbformat.write(notebook, Path(root, "k.ipynb"))
        run_all(page := open_notebook("k.ipynb"))
        page.locator(PICTURES).wait_for()
        page.add_style_tag(content=".widget-vbox { width: 910px }")
        frames, durations = zip(*record(page), strict=True)
    # One small palette removes the JPEG's noise, which would double the file's size.
    palette = frames[-1].quantize(COLOUR_COUNT, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    path = ROOT / twin("docs/k_slider.gif", language)
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


if __name__ == "__main__":
    for language in LANGUAGES:
        save_recording(language)
