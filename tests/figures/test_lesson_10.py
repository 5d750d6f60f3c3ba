"""The folded answers of lesson 10 agree with its slider."""

import re

import pytest

from helpers.figures.lesson_10 import recovery_slider


@pytest.fixture(scope="module")
def slider():
    return recovery_slider()


def shown(slider, pattern=r"stops at k = ([\d.]+)\. ", **settings):
    """Return a number in the caption. The picture must stay inside its frames."""
    slider.paint(slider.values() | settings)
    assert not any(frame.note.get_text() for frame in slider.frames), settings
    return float(re.search(pattern, slider.caption.get_text())[1])


def test_less_data_avoids_the_false_minimum_and_less_noise_does_not(slider):
    assert shown(slider) == pytest.approx(26, abs=0.5)
    assert shown(slider, noise=0) == pytest.approx(26, abs=0.5)
    assert shown(slider, length=0.2) == pytest.approx(39.5, abs=0.1)


@pytest.mark.parametrize(("length", "low", "high"), [(1, 36, 44), (0.5, 32, 48)])
def test_the_starts_that_find_the_true_k(slider, length, low, high):
    good = [k for k in range(5, 76) if abs(shown(slider, start=k, length=length) - 40) < 1]
    assert good == list(range(low, high + 1))


@pytest.mark.parametrize(("length", "least", "most"), [(0.1, 1.5, 2.5), (1, 0.01, 0.1)])
def test_a_long_record_gives_the_accuracy(slider, length, least, most):
    errors = [abs(shown(slider, start=40, length=length, seed=seed) - 40) for seed in range(21)]
    assert least < max(errors) < most


def test_noise_as_large_as_the_wave(slider):
    assert shown(slider, start=40, noise=1) == pytest.approx(40.1, abs=0.05)
    assert shown(slider, r"residual is (\S+)", start=40, noise=1) == pytest.approx(1, abs=0.1)


def test_stages_reach_the_true_k(slider):
    assert abs(shown(slider, start=10) - 40) > 5
    assert round(shown(slider, start=10, length=0.1)) == 39
    assert round(shown(slider, start=39, length=0.3)) == 40
    assert shown(slider, start=40) == pytest.approx(40, abs=0.1)
