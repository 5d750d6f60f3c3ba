"""Pictures and controls are in the language that the kernel had when they were created."""

import re

import pytest
from matplotlib.text import Text

from helpers.figures.controls import Number
from helpers.figures.lesson_03 import householder_slider
from helpers.figures.lesson_04 import truncation_slider
from helpers.figures.lesson_06 import k_slider
from helpers.figures.style import curves
from helpers.language import get_language, say, set_language, translate, use_language
from tests.figures.every_slider import FACTORIES

NAMES = {"Adam", "Gauss", "Newton", "log", "sigmoid", "sin", "tanh"}
TICK_FORMULA = re.compile(r"\$.*\$")


def get_labels(control):
    if isinstance(control, Number):
        return [control.handle.description]
    return [control.description, *control.options]


@pytest.mark.filterwarnings("error")  # matplotlib warns of a missing glyph
@pytest.mark.parametrize("name", FACTORIES)
def test_a_chinese_slider_has_no_english_word(name):
    with use_language("zh"):
        slider = FACTORIES[name]()
    texts = [text.get_text() for text in slider.figure.findobj(Text)]
    labels = [label for control in slider.controls.values() for label in get_labels(control)]
    words = re.findall("[A-Za-z]{3,}", TICK_FORMULA.sub("", "\n".join(texts + labels)))
    assert not set(words) - NAMES


def test_a_slider_keeps_its_language_for_captions_and_notices():
    with use_language("zh"):
        slider, resonant = truncation_slider(), k_slider()
    assert get_language() == "en"
    slider.controls["rank"].value = 70
    assert slider.figure.axes[1].texts[0].get_text().startswith("“估计值”超出图框")
    slider.controls["rank"].box.value = "size"
    assert "“size”不是数" in slider.controls["rank"].error.value
    slider.controls["rank"].value = 1000
    assert "画不出图。IndexError" in slider.readout.value
    resonant.controls["k"].value = 6.3
    assert re.fullmatch("k = 6.3：相对误差.*\n接近共振.*", resonant.caption.get_text())
    assert truncation_slider().caption.get_text().startswith("Rank 20")


def test_a_chinese_menu_gives_the_english_value():
    with use_language("zh"):
        slider = householder_slider()
    slider.controls["pivoting"].label = "开"
    assert slider.values()["pivoting"] == "on"
    assert "依次为 1, 2" not in slider.caption.get_text()


def test_a_label_is_not_translated_as_a_value_in_another_message():
    assert translate(say("Wrote the report {}", "data"), "zh").endswith("data")


def test_an_unknown_language_is_refused():
    with pytest.raises(ValueError, match="language must be one of en, zh"):
        set_language("cn")


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", "A plot titled “Error”. Horizontal axis: x. Legend: exact; k = 1."),
        ("zh", "题为“误差”的图。横轴：x。图例：精确解; k = 1。"),
    ],
)
def test_a_picture_describes_itself_in_words(language, expected):
    with use_language(language):
        picture = curves([0, 1], {"exact": [0, 1], "k = 1": [1, 0]}, title="Error", xlabel="x")
    assert repr(picture) == expected
