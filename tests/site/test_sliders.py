"""A slider's picture is for the controls shown, or a notice replaces it."""

import json
import re
from functools import cache
from math import prod

import pytest
from bs4 import BeautifulSoup
from selenium.webdriver import ActionChains, Keys

from helpers.language import CHARACTER, translate_label
from tests.figures.typed_numbers import TYPED_NUMBERS
from tests.site.browser import EDITIONS, LESSON, PHONE, parse_numbers
from tests.site.hosting import find_lesson
from tools.website.settings import NOTES_WEIGHTS, PREDICTION, TABS

BOX = ".controls [name=k] + input"
NUMBER = re.compile(r"-?\d+(?:[.,]\d+)*(?:e[+-]\d+)?")


def get_notes_label(edition):
    return translate_label(NOTES_WEIGHTS, edition.rstrip("/") or "en")


def type_number(page, text, ending=Keys.ENTER):
    page.evaluate("arguments[0].focus(); arguments[0].select()", page.scroll_to(BOX))
    ActionChains(page.driver).send_keys(text + ending).perform()


def get_visible_parts(page):
    parts = ["caption", "panels", "loading", "failed"]
    return [part for part in parts if page.find_element(f".result .{part}").is_displayed()]


@cache
def read_sliders(edition_directory):
    """Return the `data-slider` description of each lesson that has one, by file name."""
    return {
        path.name: json.loads(element["data-slider"])
        for path in edition_directory.glob("notebooks/*.html")
        for element in BeautifulSoup(path.read_bytes(), "html.parser").select(".slider")
    }


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_combination_has_its_own_frame(site_directory, edition):
    sliders = read_sliders(site_directory / edition)
    assert len(sliders) == len(TABS)
    for name, slider in sliders.items():
        frames_directory = site_directory / edition / "notebooks" / slider["framesUrl"]
        for tab in slider["tabs"]:
            combination_count = prod(len(control["values"]) for control in tab["controls"])
            assert len(set(tab["frames"])) == combination_count
            for index in tab["frames"]:
                suffix = "-zh" if index in slider["translatedFrames"] else ""
                assert (frames_directory / f"{index}{suffix}.webp").is_file()
        labels = [*slider["captions"], slider["description"]]
        assert {bool(re.search(CHARACTER, label)) for label in labels} == {bool(edition)}, name


def extract_numbers(slider):
    """Return `slider`'s tabs and captions, with each translated text reduced to its numbers."""

    def reduce_control(control):
        return control | {"label": None, "texts": list(map(NUMBER.findall, control["texts"]))}

    tabs = [
        tab | {"controls": list(map(reduce_control, tab["controls"]))} for tab in slider["tabs"]
    ]
    # A translation may reorder its placeholders.
    return tabs, [sorted(NUMBER.findall(caption)) for caption in slider["captions"]]


def test_both_editions_have_the_same_frames_and_numbers(site_directory):
    """So the scenarios of test_questions.py, which run in English, hold in Chinese too."""
    english, chinese = (read_sliders(site_directory / edition) for edition in EDITIONS)
    for name, slider in english.items():
        assert chinese[name]["framesUrl"] == f"../{slider['framesUrl']}"
        assert extract_numbers(chinese[name]) == extract_numbers(slider), name


@pytest.mark.parametrize(("edition", "lesson_number"), [("zh/", "06"), ("", "09")])
def test_each_item_of_try_these_leads_to_its_tab(server, page, edition, lesson_number):
    page.open(f"{server.url}{edition}notebooks/{find_lesson(lesson_number).stem}.html")
    questions = {question for tab in TABS[lesson_number] for question in tab.questions}
    assert len(page.find_elements(".tab-link")) == len(questions - {PREDICTION})
    header_height = page.find_element(".mobile-header").rect["height"]
    for question in questions - {PREDICTION}:
        link = page.scroll_to(f"li:nth-child({question}) > .tab-link")
        link.click()
        selected_tab = page.find_element(".tabs [aria-pressed=true]")
        assert question in parse_numbers(selected_tab.text)
        assert header_height <= page.get_top(selected_tab) < 200
    assert page.get_top(link) > PHONE["height"] * 0.75
    page.driver.back()
    page.wait_until(lambda: 0 < page.get_top(link) < PHONE["height"] * 0.75)


def test_a_vertical_swipe_on_a_track_scrolls_and_keeps_the_value(server, page):
    if page.driver.name != "chrome":
        pytest.skip("only Chromium synthesizes a touch gesture")
    page.open(f"{server.url}notebooks/04_svd_truncation.html")
    track = page.scroll_to("[name=rank]")
    expected_state = page.read_controls(), page.read_caption()
    box = page.evaluate("return arguments[0].getBoundingClientRect().toJSON()", track)
    x, y = box["right"] - 10, box["top"] + box["height"] / 2
    moves = [("touchMove", [{"x": x, "y": y + distance}]) for distance in range(10, 101, 10)]
    for kind, points in [("touchStart", [{"x": x, "y": y}]), *moves, ("touchEnd", [])]:
        event = {"type": kind, "touchPoints": points}
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)
    page.wait_until(lambda: page.get_top(track) > box["top"] + 50)
    assert (page.read_controls(), page.read_caption()) == expected_state


def test_a_phone_that_is_sideways_shows_the_controls_with_the_panels(server, page):
    page.set_viewport({"width": PHONE["height"], "height": PHONE["width"]})
    page.open(f"{server.url}zh/{LESSON}.html")
    page.scroll_to(".tab-link").click()
    page.read_caption()
    for element in page.find_elements(".controls, .panels"):
        assert 0 < page.get_top(element) < PHONE["width"] - element.rect["height"]


@pytest.mark.parametrize("edition", EDITIONS)
def test_an_arrow_key_moves_one_control_and_the_picture(server, page, edition):
    page.open(f"{server.url}{edition}notebooks/01_linear_regression.html")
    page.set_controls(b=3980)
    old_picture = page.read_picture()
    page.scroll_to("[name=w]").send_keys(Keys.RIGHT)
    assert page.read_controls() == {"w": "80", "b": "3980"}
    assert page.find_element("[name=w]").get_property("value") == "2"  # the last of three stops
    assert page.read_picture() != old_picture


@pytest.mark.parametrize("edition", EDITIONS)
def test_no_control_moves_another_and_fixed_values_are_text(server, page, edition):
    page.open(f"{server.url}{edition}{LESSON}.html")
    page.scroll_to(".tabs :nth-child(2)").click()
    page.set_controls(activation="tanh", weights=get_notes_label(edition), k=20)
    assert page.read_controls()["seed"] == "0" and not page.find_elements("[name=seed]")
    page.scroll_to(".tabs :nth-child(4)").click()
    page.set_controls(seed=1)
    assert page.read_controls()["k"] == "100" and not page.find_elements("[name=k]")


@pytest.mark.parametrize("edition", EDITIONS)
def test_dragging_k_from_disk(site_directory, page, edition):
    page.open(f"{site_directory.as_uri()}/{edition}{LESSON}.html")
    handle = page.scroll_to("[name=k]")
    drag = ActionChains(page.driver, duration=0).click_and_hold(handle)
    for _ in range(12):
        drag.move_by_offset(handle.rect["width"] // 22, 0)
    drag.release().perform()
    k, error, _ = parse_numbers(page.read_caption())
    assert k == 200 and error < 1e-10
    page.evaluate("document.querySelector('.panels').lastChild.scrollIntoView({block: 'center'})")
    assert page.get_top(handle) > 0, "the controls must stay visible above the lower panels"


def test_typed_text_is_never_changed_silently(server, page):
    page.open(f"{server.url}{LESSON}.html")
    for text, expected_k, has_note in [
        ("101", 100, True),
        ("abc", 100, True),
        ("２０。５", 20.5, False),
    ]:
        type_number(page, text)
        assert (
            parse_numbers(page.read_caption())[0] == float(page.read_controls()["k"]) == expected_k
        )
        note = page.find_element(".input-note").text
        assert text in note if has_note else not note
    script = "return arguments[0].map(parseNumber).map(x => Number.isNaN(x) ? null : x)"
    assert page.evaluate(script, list(TYPED_NUMBERS)) == list(TYPED_NUMBERS.values())
    type_number(page, "7", ending="")
    assert "Press Enter" in page.find_element(".input-note").text


@pytest.mark.parametrize(
    ("edition", "navigation"), [("", "back"), ("zh/", "back without the cache"), ("", "reload")]
)
def test_history_never_leaves_controls_over_another_picture(server, page, edition, navigation):
    page.open(f"{server.url}{edition}{LESSON}.html")
    initial_state = page.read_controls(), page.read_caption(), page.read_picture()
    page.scroll_to("[name=weights]").send_keys(Keys.END)
    type_number(page, "100")
    changed_state = page.read_controls(), page.read_caption(), page.read_picture()
    assert changed_state[0] == initial_state[0] | {"k": "100", "weights": get_notes_label(edition)}
    assert changed_state[2] != initial_state[2]
    if navigation == "reload":
        page.driver.refresh()
    else:
        if navigation == "back without the cache":  # either makes a page ineligible for it
            page.evaluate("""addEventListener("unload", () => {});
                             navigator.locks.request("lock", () => new Promise(() => {}));""")
        page.scroll_to(".next-page").click()
        page.wait_until(lambda: LESSON not in page.driver.current_url)
        page.evaluate("history.back()")
        page.wait_until(lambda: LESSON in page.driver.current_url)
    page.wait_until(lambda: page.evaluate("return document.readyState") == "complete")
    picture = page.read_picture()
    controls = page.read_controls()
    assert (controls, page.read_caption(), picture) in (initial_state, changed_state)
    k_texts = page.get_slider()["tabs"][0]["controls"][0]["texts"]
    assert k_texts[int(page.find_element("[name=k]").get_property("value"))] == controls["k"]


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_slow_frame_is_reported_and_does_not_block_the_next(server, page, edition):
    page.open(f"{server.url}{edition}{LESSON}.html")
    page.read_caption()
    server.delayed_suffixes = (".webp",)
    type_number(page, "30")
    page.wait_until(lambda: get_visible_parts(page) == ["loading"])
    server.delayed_suffixes = ()
    assert parse_numbers(page.set_controls(k=40))[0] == 40
    server.released.set()
    assert get_visible_parts(page) == ["caption", "panels"]
    assert parse_numbers(page.read_caption())[0] == 40


@pytest.mark.parametrize(
    ("edition", "suffix"), [("", ".webp"), ("zh/", ".webp"), ("", "fixed-en.png")]
)
def test_a_failed_frame_is_reported_and_can_be_retried(server, page, edition, suffix):
    server.failing_suffixes = (suffix,)
    page.open(f"{server.url}{edition}notebooks/03_qr.html")
    page.wait_until(lambda: get_visible_parts(page) == ["failed"])
    assert not page.find_elements(".slider :is(img, image)")  # which could show as broken
    server.failing_suffixes = ()
    page.scroll_to(".failed button").click()
    assert parse_numbers(page.read_caption())[0] == 1
    assert get_visible_parts(page) == ["caption", "panels"]
