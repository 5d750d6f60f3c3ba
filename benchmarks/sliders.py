"""Each slider beside the same plot made the way `interact` makes it: afresh at every move."""

import statistics
from io import BytesIO
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import ipywidgets
import matplotlib.pyplot as plt
import nbformat

from benchmarks.measure import duration, print_table, seconds, speed_up
from helpers.figures.slider import stage
from tests.browser.lab import BROWSER, PICTURES, jupyterlab, run_all, wait_for_kernel
from tests.figures.every_slider import FACTORIES

# Runs in the page: press a key, and stop the clock when the new caption has come and the new
# picture has been decoded. With `interact`, the caption is a part of the picture.
TIME_ONE_PRESS = """async (pictures) => {
    const last = () => [...document.querySelectorAll(pictures)].at(-1);
    const getReadout = () => document.querySelector("[data-drawn-state]");
    const old = last().src, oldReadout = getReadout(), start = performance.now();
    document.querySelector(".noUi-handle").dispatchEvent(
        new KeyboardEvent("keydown", {key: "ArrowRight", bubbles: true}));
    await new Promise(done => {
        const watch = new MutationObserver(() => {
            const hasCaption = !oldReadout || getReadout() !== oldReadout;
            if (hasCaption && last() && last().src !== old) { watch.disconnect(); done(); }
        });
        watch.observe(document.body, {subtree: true, childList: true, attributes: true});
    });
    await last().decode();
    return (performance.now() - start) / 1000;
}"""


def plain_figure(slider, **values):
    """Draw a slider's scene on a new pyplot figure."""
    figure = plt.figure(figsize=slider.figure.get_size_inches(), dpi=slider.figure.dpi)
    update, caption = stage(figure, slider.scene)
    caption.set_text(update(**values))
    for artist in figure.findobj(lambda artist: artist.get_animated()):
        artist.set_animated(False)
    return figure


def interact_version(slider):
    """Show a slider's scene and controls through `interact`."""

    def redraw(**values):
        plain_figure(slider, **values)
        plt.show()

    plain = {name: ipywidgets.fixed(value) for name, value in slider.values().items()}
    k = ipywidgets.FloatSlider(slider.controls["k"].value, min=1, max=200, step=0.5)
    ipywidgets.interact(redraw, **plain | {"k": k})


def frame_row(name):
    slider = FACTORIES[name]()
    control = next(iter(slider.controls.values())).handle
    # Two neighbouring values take turns, so that no frame can reuse the one before.
    here = control.value
    moves = cycle([here + 1 if here < control.max else here - 1, here])

    def plain():
        figure = plain_figure(slider, **slider.values())
        figure.savefig(BytesIO(), format="png", bbox_inches="tight")  # as the inline backend does
        plt.close(figure)

    ours, theirs = seconds(lambda: setattr(control, "value", next(moves)), plain, budget=3)
    updates = "while dragged" if control.continuous_update else "on release"
    return f"`{name}`", updates, duration(ours), duration(theirs), speed_up(ours, theirs)


def browser_rows():
    start = f"import sys\nsys.path.append({str(Path(__file__).parents[1])!r})\n"
    start += "from benchmarks.sliders import interact_version\n"
    start += "from helpers.figures.lesson_06 import k_slider\n"
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    with TemporaryDirectory() as root, jupyterlab(root) as open_notebook:
        for k in (1, 10, 100, 180):
            times = []
            for i, line in enumerate([f"k_slider({k})", f"interact_version(k_slider({k}))"]):
                cells = [nbformat.v4.new_code_cell(start + line)]
                notebook = nbformat.v4.new_notebook(cells=cells, metadata=kernel)
                nbformat.write(notebook, Path(root, f"{k}-{i}.ipynb"))
                run_all(page := open_notebook(f"{k}-{i}.ipynb"))
                page.locator(PICTURES).wait_for()
                presses = []
                for _ in range(25):
                    wait_for_kernel(page)  # or an earlier request's picture could stop the clock
                    page.wait_for_timeout(200)
                    presses.append(page.evaluate(TIME_ONE_PRESS, PICTURES))
                times.append(statistics.median(presses))
                page.close()
            yield k, *map(duration, times), speed_up(*times)


def run() -> None:
    plt.switch_backend("agg")
    header = ["Slider", "Updates", "One frame", "interact", "Speed-up"]
    print_table("Sliders, in the kernel", header, map(frame_row, FACTORIES))
    if BROWSER is None:
        print("\nThe browser benchmark needs Chromium or Chrome on PATH.")
        return
    header = ["Starting k", "Key press to picture", "interact", "Speed-up"]
    print_table("The k slider, in Chromium", header, browser_rows())
