"""The one slider mechanism: draw the fixed parts once, then repaint only what moves."""

import json
from base64 import b64encode
from collections.abc import Callable
from html import escape
from io import BytesIO
from pathlib import Path
from typing import Any, cast

import ipywidgets as widgets
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from helpers.figures.controls import get_displayed_state
from helpers.figures.frames import Frame
from helpers.figures.style import Picture
from helpers.language import say, translate_label
from helpers.machine import one_thread
from helpers.widgets import display_widget

Update = Callable[..., str]
CAPTION_HEIGHT = 0.45  # inches: room for two lines
SCRIPT_PATH = Path(__file__).with_suffix(".js")
STALE_NOTICE = say(
    "This picture is for earlier settings. Release the handle, or press Enter after typing a "
    "number, and wait for the kernel. If the picture still does not change, run this cell again."
)
# A widget can run a script only by an event, such as this picture's failure to load.
SCRIPT_HTML = """<img hidden src="data:," onerror="{script}">
<b hidden style="position: absolute; z-index: 1; margin: 6em 2em; max-width: 50em">{notice}</b>"""
READOUT_HTML = """<p data-drawn-state="{state}"
style="margin: 0; min-height: 2lh; line-height: 1.4; white-space: pre-line">{message}</p>"""


class Slider:
    """A picture with controls, shown when it is the last value in a cell.

    Parameters
    ----------
    scene : function
        Given an empty figure, draws what is fixed and creates what moves, with `animated=True`.
        The axes' limits are fixed. It returns `update`, which takes the controls' values by name,
        moves those artists, and returns a caption of one or two lines.
    height : float
        Of the picture, in inches.
    dpi : int
        Pixels per inch.
    **controls : widgets
        From `helpers.figures.controls`.
    """

    def __init__(
        self,
        scene: Callable[[Figure], Update],
        *,
        height: float = 3.9,
        dpi: int = 100,
        **controls: Any,
    ) -> None:
        self.scene, self.controls = scene, controls
        self.figure = Picture(height=height, dpi=dpi)
        self.update, self.caption = stage(self.figure, scene)
        self.canvas = cast(FigureCanvasAgg, self.figure.canvas)
        self.frames = [Frame(axes) for axes in self.figure.axes]
        moving = self.figure.findobj(lambda artist: artist.get_animated())
        moving.remove(self.caption)
        self.moving = sorted(moving, key=lambda artist: artist.get_zorder())
        for artist in self.moving:  # Agg would paint an animated image into the background
            artist.set_visible(False)
        self.canvas.draw()
        self.background = self.canvas.copy_from_bbox(self.figure.bbox)
        for artist in self.moving:
            artist.set_visible(True)

        # As a widget, the picture stays tied to its controls when the page is reloaded.
        self.image = widgets.Image(
            value=self.draw(), format="jpeg", layout={"align_self": "flex-start"}
        )
        self.readout = widgets.HTML(self.render_readout(self.caption.get_text()))
        for control in controls.values():
            control.observe(self.refresh, "value")

    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    def render_message(self, message: str) -> str:
        """Return `message` as HTML, in the picture's language."""
        return escape(translate_label(message, self.figure.language))

    def render_readout(self, message: str) -> str:
        """Return `message` as HTML, with the controls' state for slider.js to compare."""
        state = [
            text for control in self.controls.values() for text in get_displayed_state(control)
        ]
        serialized = json.dumps(state, ensure_ascii=False, separators=(",", ":"))
        return READOUT_HTML.format(state=escape(serialized), message=self.render_message(message))

    def paint(self, values: dict[str, Any]) -> Image.Image:
        """Return the picture for these values of the controls. The next call paints over it.

        The caption is set but not painted: Agg takes longer for it than for all the curves.
        """
        # Idle BLAS threads spin, and so take the cores that the browser needs to show the picture.
        with one_thread():
            self.caption.set_text(self.update(**values))
        self.figure.translate_texts(self.caption)
        for frame in self.frames:
            frame.update()
        self.canvas.restore_region(self.background)
        for artist in self.moving:
            self.figure.translate_texts(artist)
            self.figure.draw_artist(artist)
        return Image.frombuffer("RGBA", self.canvas.get_width_height(), self.canvas.buffer_rgba())

    def draw(self) -> bytes:
        """Return the panels for the controls' present values, as a JPEG."""
        picture = self.paint(self.values())
        panels = picture.crop((0, round(CAPTION_HEIGHT * self.figure.dpi), *picture.size))
        # A PNG takes three times as long to encode. Subsampling would blur thin coloured lines.
        return encode_image(panels, format="jpeg", quality=95, subsampling=0)

    def draw_still(self) -> bytes:
        """Return the picture with its caption, as a PNG for a saved notebook."""
        picture = self.paint(self.values())
        self.figure.draw_artist(self.caption)  # into the buffer that `picture` shares
        return encode_image(picture, format="png", compress_level=1)

    def refresh(self, change: object) -> None:
        """Redraw. Jupyter hides an exception raised here, so it is shown in the picture's place."""
        try:
            self.image.value = self.draw()
            message, visibility = self.caption.get_text(), "visible"
        except Exception as error:
            message = say("These settings give no picture. {}: {}", type(error).__name__, error)
            visibility = "hidden"
        self.image.layout.visibility = visibility
        self.readout.value = self.render_readout(message)

    def _ipython_display_(self) -> None:
        layout = {"flex_flow": "row wrap", "max_width": "900px"}
        controls = widgets.Box(list(self.controls.values()), layout=layout)
        script = escape(SCRIPT_PATH.read_text(encoding="utf-8"))
        notice = widgets.HTML(
            SCRIPT_HTML.format(script=script, notice=self.render_message(STALE_NOTICE))
        )
        notice.layout.overflow = "visible"
        box = widgets.VBox([controls, notice, self.readout, self.image])
        # A saved notebook keeps no widget, so the output also holds the picture as it is now.
        picture = b64encode(self.draw_still()).decode()
        still = {"image/png": picture, "text/plain": self.caption.get_text()}
        display_widget(box, still)


def encode_image(image: Image.Image, **options: Any) -> bytes:
    file = BytesIO()
    image.convert("RGB").save(file, **options)
    return file.getvalue()


def stage(figure: Figure, scene: Callable[[Figure], Update]) -> tuple[Update, Any]:
    """Set a scene below an empty caption, and return its `update` and that caption."""
    figure.set_layout_engine(
        "constrained", rect=(0, 0, 1, 1 - CAPTION_HEIGHT / figure.get_figheight())
    )
    caption = figure.text(0.01, 0.985, "", va="top", animated=True, parse_math=False)
    return scene(figure), caption
