"""Play each slider's prediction and "Try these" on the site, against the folded answers.

A scenario quotes its answer, so it fails if the lesson's numbers change. A claim about a curve's
shape is not in the caption: its settings are visited, and the numbers beside it are checked.
"""

import re
from math import isqrt, log10, pi

import nbformat
import pytest
from pytest import approx

from tests.site.browser import EDITIONS, parse_numbers
from tests.site.hosting import ROOT, find_lesson
from tools.website.frames import is_slider_cell
from tools.website.settings import NOTEBOOK_ONLY_QUESTIONS, NOTES_WEIGHTS, PREDICTION, TABS

ANSWER = re.compile(r"<summary>Answer</summary>(.*?)</details>", re.DOTALL)
SCENARIOS = {}  # by lesson number and question


def read_answers(path):
    """Return the folded answers for a lesson's slider by question, or {} if it has no slider."""
    cells = nbformat.read(path, 4).cells
    index = next((index for index, cell in enumerate(cells) if is_slider_cell(cell)), None)
    if index is None:
        return {}
    text = "\n".join(cell.source for cell in cells[index - 1 :])
    prediction, items = text.split("**Try these.**")[:2]
    numbered = re.findall(r"^(\d+)\. (.*)", ANSWER.search(items)[1], re.MULTILINE)
    return {PREDICTION: ANSWER.search(prediction)[1]} | {int(n): answer for n, answer in numbered}


def register(lesson_number, quotes):
    """Register a scenario for some questions. `quotes` has a passage of the answer to each."""

    def add_scenario(scenario):
        for question, quote in quotes.items():
            SCENARIOS[lesson_number, question] = quote, scenario
        return scenario

    return add_scenario


def approx_digits(digit_count, margin=1.2):
    return approx(digit_count, abs=margin)


def count_digits(error):
    return -log10(error)


class Player:
    """Sets the controls of the selected tab, and reads numbers from the caption."""

    def __init__(self, page, tab):
        self.page = page
        self.values = {control["name"]: control["values"] for control in tab["controls"]}

    def read(self, **settings):
        return parse_numbers(self.page.set_controls(**settings))

    def read_digits(self, index, **settings):
        """Return the correct digits for the error at `index` among the caption's numbers."""
        return count_digits(self.read(**settings)[index])

    def minimize(self, name, index, **settings):
        """Leave the control `name` where number `index` is least, by a coarse and a fine sweep."""

        def find_best(values):
            results = [self.read(**settings, **{name: value})[index] for value in values]
            ties = [i for i, result in enumerate(results) if result == min(results)]
            return values[ties[len(ties) // 2]]

        values = self.values[name]
        stride = isqrt(len(values) // 2)
        centre = values.index(find_best(values[::stride]))
        best = find_best(values[max(0, centre - stride) : centre + stride + 1])
        self.read(**{name: best})
        return best


# Lessons 00 and 06 show k, the error and the rank.
@register("00", {PREDICTION: "about fourteen correct digits at both", 1: "about $10^{-14}$"})
def play_wide_weights(player):
    assert [player.read_digits(1, k=k) for k in (10, 100)] == approx_digits([14, 14])


@register("00", {2: "the relative error is about 1"})
def play_notes_weights(player):
    assert player.read(k=100, weights=NOTES_WEIGHTS)[1] == approx(1, abs=0.3)


# Lesson 01 shows R and its ratio to the least R.
@register("01", {PREDICTION: "at about 4000 g"})
def play_flat_line(player):
    assert player.minimize("b", 0, w=20) == approx(4000, abs=40)


@register("01", {1: "about 4000 for $w = 20$, and about 2600 for $w = 80$"})
def play_mean_point(player):
    intercepts = [player.minimize("b", 0, w=w) for w in (20, 80)]
    assert intercepts == approx([4000, 2600], abs=40)


@register("01", {2: "The nearest position of the slider is 4460"})
def play_mean_mass(player):
    assert player.minimize("b", 0, w=0) == 4460


@register("01", {3: "$w$ becomes about 29, 35, 39, 41"})
def play_coordinate_descent(player):
    player.read(w=20)
    slopes = []
    for _ in range(4):
        player.minimize("b", 0)
        slopes.append(player.minimize("w", 0))
    assert slopes == approx([29, 35, 39, 41], abs=1)


# Lesson 02 shows κ, and the digits of the normal equations and of QR.
@register("02", {PREDICTION: "QR still has about eight or nine digits"})
def play_no_digit_left(player):
    assert player.read(power=8, residual=0)[1:] == approx_digits([0, 8.5], 1.5)


@register("02", {1: "lose about four digits at each move, and QR about two"})
def play_digits_lost(player):
    first, _, last = (player.read(power=power) for power in (4, 6, 8))
    assert [(first[i] - last[i]) / 2 for i in (1, 2)] == approx_digits([4, 2])


@register("02", {2: "both methods have about five digits"})
def play_large_residual(player):
    small, threshold, large = (player.read(power=6, residual=size) for size in (0, 1e-6, 1))
    assert threshold[2] == approx_digits(small[2]) and large[1:] == approx_digits([5, 5])


@register("02", {3: "about eleven digits at that $\\kappa$, and about nine at $10^4$"})
def play_ten_digits(player):
    assert [player.read(power=power)[1] for power in (3, 4)] == approx_digits([11, 9])


# Lesson 03 shows the step, the count of non-zero rows and the order of the columns.
@register("03", {PREDICTION: "it is chosen *first*", 1: "Step $j$ changes only row $j$"})
def play_first_pivot(player):
    for step in range(6):
        assert player.read(step=step, pivoting="off")[2:] == [1, 2, 3, 4, 5]
    assert player.read(step=1, pivoting="on")[2] == 3


@register("03", {2: "5 rows are non-zero, although the rank is 4"})
def play_nonzero_rows(player):
    assert [player.read(step=5, pivoting=pivoting)[1] for pivoting in ("off", "on")] == [5, 4]


@register("03", {3: "the columns 3, 4, 5 and 1", 4: "Column 2."})
def play_pivot_order(player):
    pivots = [player.read(step=step, pivoting="on")[1 + step] for step in range(1, 6)]
    assert pivots == [3, 4, 5, 1, 2]


# Lesson 04 shows the rank, the error and the residual.
@register("04", {PREDICTION: "the slider gives 58"})
def play_less_noise(player):
    assert player.minimize("rank", 1, noise=1e-5) == 58 and player.read()[1] == approx(0.08, 0.1)


@register("04", {1: "about 12%, at rank 41"})
def play_best_rank(player):
    assert player.minimize("rank", 1, noise=1e-3) == 41 and player.read()[1] == approx(0.12, 0.1)


@register("04", {2: "above 200%. The best rank is then 23, with about 23%"})
def play_more_noise(player):
    assert player.read(rank=41, noise=0.1)[1] > 2
    assert player.minimize("rank", 1) == 23 and player.read()[1] == approx(0.23, 0.1)
    assert player.read(rank=58, noise=1e-5)[1] == approx(0.08, 0.1)


@register("04", {3: "0.007 to about 0.006. The error grows from about 4 to about 20,000"})
def play_overfitting(player):
    assert player.read(rank=60, noise=1e-3)[1:] == approx([4, 0.007], 0.15)
    assert player.read(rank=80)[1:] == approx([20_000, 0.006], 0.15)


@register("04", {4: "The error is about 12%"})
def play_ripples(player):
    assert player.read(rank=40, noise=1e-8)[1] == approx(0.12, 0.1)


# Lesson 05 shows the error, the rank and the width.
@register("05", {PREDICTION: "starts at about 0.09", 1: "about 0.09, 0.01, 0.9 and $10^{-14}$"})
def play_width_and_range(player):
    assert player.read(activation="sin", weight_range=5, width=10)[0] == approx(0.09, 0.3)
    assert player.read(width=160)[:2] == [approx(0.01, abs=0.011), approx(20, abs=5)]
    assert player.read(width=10, weight_range=50)[0] == approx(0.9, 0.3)
    assert player.read_digits(0, width=160) == approx_digits(14)
    assert player.read()[1] == approx(60, abs=6)


@register("05", {2: "The error is about 0.1"})
def play_staircase(player):
    assert player.read_digits(0, activation="tanh", weight_range=300, width=20) == approx(1, 0.4)


@register("05", {3: "The rank stops at about 20, and the error stops at about 0.005"})
def play_rank_limit(player):
    for width in (80, 160):
        error, rank, _ = player.read(activation="tanh", weight_range=1, width=width)
        assert 0.002 < error < 0.012 and rank == approx(20, abs=4)


@register("05", {4: "between about 0.001 and 0.07"})
def play_seeds(player):
    seeds = player.values["seed"]
    errors = [player.read(weight_range=10, width=15, seed=seed)[0] for seed in seeds]
    assert 0.0007 < min(errors) < max(errors) / 30 and max(errors) < 0.1
    digits = [player.read_digits(0, width=120, seed=seed) for seed in seeds]
    assert min(digits) > 9 and max(digits) - min(digits) == approx_digits(2)


@register("06", {PREDICTION: "The rank grows from about 30 to about 130"})
def play_rank_growth(player):
    for k, expected_rank in [(10, 30), (200, 130)]:
        _, error, rank = player.read(k=k, width=150)
        assert error < 1e-11 and rank == approx(expected_rank, abs=8)
    _, error, rank = player.read(width=80)
    assert error > 0.1 and rank == 80


@register("06", {1: "about thirteen or fourteen correct digits"})
def play_three_wavenumbers(player):
    assert [player.read_digits(1, k=k) for k in (1, 10, 100)] == approx_digits([13.5] * 3, 1.5)


@register("06", {2: "eight digits at $k = 10$, about three at $k = 20$, and none from about"})
def play_notes_tanh(player):
    player.read(activation="tanh", weights=NOTES_WEIGHTS)
    assert [player.read_digits(1, k=k) for k in (10, 20, 25)] == approx_digits([8, 3, 0])
    _, error, rank = player.read(width=300)
    assert error > 0.05 and rank == approx(16, abs=2)


@register("06", {3: "tanh gives about eight digits, and sin gives none"})
def play_narrow_range(player):
    player.read(k=100, weights="k/4 + 2", width=300)
    digits = [player.read_digits(1, activation=name) for name in ("tanh", "sin")]
    assert digits == approx_digits([8, 0])


@register("06", {4: "A width of 70 to 90"})
def play_smallest_width(player):
    for seed in player.values["seed"]:
        widths = player.values["width"]
        assert (
            70 <= next(m for m in widths if player.read_digits(1, seed=seed, width=m) >= 10) <= 90
        )


@register("06", {5: "one or two digits fewer"})
def play_near_resonance(player):
    assert player.read_digits(1, k=20.5) - player.read_digits(1, k=22) == approx_digits(1.5)


@register("06", {6: "about fourteen, eleven and seven digits"})
def play_resonance(player):
    digits = [player.read_digits(1, k=k) for k in (6, 6.283, 6.2831853)]
    assert digits == approx_digits([14, 11, 7], 1.5)
    assert "no unique solution" in player.page.set_controls(k=2 * pi)


# Lesson 07 shows k, the error, the step and the error of one solve.
@register("07", {PREDICTION: "the error stays at about 1"})
def play_no_wave(player):
    _, trained, _, solved = player.read(start="notes' tanh", k=100, step=1000)
    assert [trained, solved] == approx([1, 1], abs=0.3)


@register("07", {1: "falls to about 0.01"})
def play_training(player):
    digits = [player.read_digits(1, start="notes' tanh", k=k, step=1000) for k in (1, 10, 100)]
    assert digits == approx_digits([2, count_digits(0.6), 0], 0.5)


@register("07", {2: "At about step 500, where the error is a few per cent"})
def play_wide_sines(player):
    step = min(player.values["step"], key=lambda step: abs(step - 500))
    assert 0.005 < player.read(start="wide sin", k=100, step=step)[1] < 0.15
    assert player.read_digits(1, step=1000) == approx_digits(count_digits(0.002), 0.7)
    assert player.read_digits(3) == approx_digits(8)


@register("07", {3: "from 1 to about 30"})
def play_rising_error(player):
    errors = [player.read(start="notes' tanh", k=1, step=step)[1] for step in (0, 1)]
    assert errors == approx([1, 30], 0.4)


# Lesson 08 shows k, the patch count, the error and the ends of the window.
@register("08", {PREDICTION: "from about 80 to about 7,000"})
def play_patch_count(player):
    assert [player.read(k=k, waves=6)[1] for k in (1000, 100_000)] == approx([80, 7000], 0.15)


@register("08", {1: "from about twelve correct digits to about nine"})
def play_high_wavenumbers(player):
    digits = [player.read_digits(2, k=k) for k in (1000, 10_000, 100_000)]
    assert digits == approx_digits([12, 10.5, 9], 1.5)


@register("08", {2: "Try the window position 0.31"})
def play_patch_edge(player):
    _, patch_count, _, left, right = player.read(k=100_000, waves=1, position=0.31)
    assert int(left * patch_count) < int(right * patch_count)  # the patches have equal widths


@register("08", {3: "At about $k = 200$, with 16 patches"})
def play_fewest_patches(player):
    assert player.read(k=300)[1] > 16 == player.read(k=200)[1] == player.read(k=1)[1]


# Lesson 09 shows k, the error, the held-out residual, the rank and the width.
@register("09", {PREDICTION: "about nine digits. At $k = 40$ the error is tens of percent"})
def play_twice_the_features(player):
    assert player.read_digits(1, k=20, m=800, W=24) == approx_digits(9)
    assert 0.1 <= player.read(k=40, W=48)[1] <= 1


@register("09", {1: "The best $W$ is about 20, and it gives three or four digits"})
def play_best_range(player):
    assert player.minimize("W", 2, k=20, m=400) == approx(20, abs=4)
    assert player.read_digits(1) == approx_digits(3.5)


@register("09", {2: "about 200 of 400"})
def play_rank_and_range(player):
    assert [player.read(k=10, W=W)[3] for W in (4, 32)] == [approx(200, abs=15), 400]


# Lesson 10 shows the start, the final k and the true k.
@register("10", {PREDICTION: "still stops near $k = 26$"})
def play_false_minimum(player):
    assert player.read(start=25, noise=0)[1] == approx(26, abs=0.5)
    assert player.read(noise=0.1, length=0.2)[1] == approx(39.5, abs=0.1)


@register("10", {1: "from about 36 to 44. With $L = 0.5$, those from about 32 to 48"})
def play_basin(player):
    for length, low, high in [(1, 36, 44), (0.5, 32, 48)]:
        for start in range(low - 2, high + 3):
            is_found = player.read(length=length, start=start)[1] == approx(40, abs=0.5)
            if min(abs(start - low), abs(start - high)) > 1:
                assert is_found == (low < start < high), (length, start)


@register("10", {2: "between about 38 and 42. With $L = 1$ they are all within about 0.1"})
def play_record_length(player):
    for length, spread in [(0.1, 2.5), (1, 0.15)]:
        seeds = player.values["seed"]
        errors = [abs(player.read(start=40, length=length, seed=seed)[1] - 40) for seed in seeds]
        assert spread / 10 < max(errors) < spread


@register("10", {3: "the method finds about 40.1"})
def play_large_noise(player):
    assert player.read(start=40, length=1, noise=1)[1] == approx(40.1, abs=0.1)


@register("10", {4: "The first stage gives about 39. The second gives about 40"})
def play_stages(player):
    start = 10
    for length, expected_k, margin in [(0.1, 39, 0.5), (0.3, 40, 0.5), (1, 40, 0.1)]:
        k = player.read(length=length, start=start)[1]
        assert k == approx(expected_k, abs=margin)
        start = round(k)
    assert abs(player.read(start=10)[1] - 40) > 3


# Lesson 11 shows the block count and length, and the errors in the first block and in all.
@register("11", {PREDICTION: "about eleven digits are correct, in place of about nine"})
def play_short_blocks(player):
    assert [player.read_digits(3, length=length) for length in (0.25, 1)] == approx_digits([11, 9])


@register("11", {1: "A length of 5 gives about three digits"})
def play_long_blocks(player):
    assert player.read_digits(3, length=5) == approx_digits(3)
    assert player.read_digits(2, length=8) == approx_digits(1, 0.9)


@register("11", {2: "About four digits are left. Blocks of length 0.25 give about seven"})
def play_smaller_width(player):
    digits = [player.read_digits(3, width=100, length=length) for length in (1, 0.25)]
    assert digits == approx_digits([4, 7])


@register("11", {3: "The first block is as accurate as before"})
def play_shape_only(player):
    for length in (1, 0.25):
        *_, first_error, largest_error = player.read(handed_on="shape only", length=length)
        assert first_error < 1e-8 and largest_error > 0.1


@register("11", {4: "about $10^{-4}$, but at the end the error is near 1"})
def play_error_growth(player):
    first, *others = (player.read(width=75, seed=seed) for seed in player.values["seed"])
    assert list(map(count_digits, first[2:])) == approx_digits([4, 0], 0.6)
    assert sum(numbers[3] < 0.1 for numbers in others) > len(others) / 2


def test_every_question_has_a_tab_and_a_scenario_or_needs_the_notebook():
    for path in ROOT.glob("notebooks/*.ipynb"):
        lesson_number, answers = path.name[:2], read_answers(path)
        expected = sorted(answers.keys() - NOTEBOOK_ONLY_QUESTIONS.get(lesson_number, []))
        tabs = TABS.get(lesson_number, [])
        assert sorted(question for tab in tabs for question in tab.questions) == expected, path
        for question in expected:
            quote, _ = SCENARIOS[lesson_number, question]
            assert quote in answers[question], (path, question)


@pytest.mark.parametrize("lesson_number", TABS)
def test_the_site_gives_the_folded_answers(server, page, subtests, lesson_number):
    page.open(f"{server.url}notebooks/{find_lesson(lesson_number).stem}.html")
    for tab_index, tab in enumerate(page.get_slider()["tabs"]):
        for question in tab["questions"]:
            with subtests.test(question=question):
                page.select_tab(tab_index)
                _, scenario = SCENARIOS[lesson_number, question]
                scenario(Player(page, tab))


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_question_that_changes_code_is_marked(server, page, edition):
    for lesson_number, questions in NOTEBOOK_ONLY_QUESTIONS.items():
        page.open(f"{server.url}{edition}notebooks/{find_lesson(lesson_number).stem}.html")
        assert parse_numbers(page.find_element(".slider + .aside").text) == questions
