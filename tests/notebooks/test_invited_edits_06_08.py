"""The edits that lessons 06 to 08 and their sheets invite, made in the notebooks' own cells."""

import re
from itertools import product

import numpy as np
import pytest

from helpers.homework.session import SESSION
from tests.notebooks.edits import run
from tools.website.frames import get_stops

pytestmark = pytest.mark.filterwarnings("error")


def numbers_on(axis):
    """Return the values of the labelled ticks that are in view."""
    low, high = axis.get_view_interval()
    ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
    return [value for value, label in ticks if low <= value <= high and label.get_text()]


def test_lesson_06_loses_digits_on_the_way_to_resonance():
    slider = run("06_rfm_helmholtz", "k_slider()")["_"]

    def caption(k):
        slider.controls["k"].value = k
        return slider.caption.get_text()

    far, near = (float(re.search(r"error (\S+),", caption(k))[1]) for k in (6, 6.2831853))
    assert 100 * far < near < 1e-4
    assert "is resonant" in caption(2 * np.pi)


def test_lesson_06_loses_digits_without_row_scaling_at_k_100():
    marks = ["import numpy", "x_test = ", "def exact", "def tanh_basis", "def system", "def fit"]

    def measure_error(edits):
        names = run("06_rfm_helmholtz", *marks, "def sin_basis", edits=edits)
        return names["error"](names["repaired"](100), 100)

    unscaled_error = measure_error({"rho = max(1, k**2)": "rho = 1", "< 1e-11": "< 1e-9"})
    assert 10 * measure_error({}) < unscaled_error < 1e-9


SHEET_06 = "solutions/06_rfm_helmholtz"
INITIAL_VALUES = {"# conditions = [dirichlet": "conditions = [dirichlet"}
MIXED = {"# conditions = [neumann": "conditions = [neumann"}


@pytest.mark.parametrize(
    ("edits", "at_k_1"),
    [
        (INITIAL_VALUES, lambda x: x * np.sin(x) / 2),
        (
            MIXED,
            lambda x: (
                x * np.sin(x) / 2
                + np.cos(x) * (3 - 1.5 * np.sin(1) - np.cos(1) / 2) / (2 * np.cos(1) - np.sin(1))
            ),
        ),
        ({"interval = (0, 1)": "interval = (0, 2)"}, lambda x: (x - 2) * np.sin(x) / 2),
        (
            {"interval = (0, 1)": "interval = (0, np.pi)", **INITIAL_VALUES},
            lambda x: x * np.sin(x) / 2,
        ),
        (
            {"dirichlet(right, 0)": "dirichlet(right, 1j)"},
            lambda x: np.sin(x) * ((x - 1) / 2 + 1j / np.sin(1)),
        ),
    ],
    ids=["initial values", "mixed", "longer", "initial values on [0, pi]", "complex"],
)
def test_sheet_06_follows_its_first_cell(edits, at_k_1):
    names = run(SHEET_06, edits=edits)
    names["figure"].canvas.draw()
    assert [verdict.status for verdict in SESSION.verdicts.values()] == ["right"] * 6
    assert names["results"][0][1] == pytest.approx(at_k_1(names["points"]), abs=1e-8)
    _, repaired, truth = names["results"][-1]
    assert abs(repaired - truth).max() < 1e-4 * abs(truth).max()
    assert names["figure"].axes[0].get_ylabel() == ("Re u" if np.iscomplexobj(truth) else "u")


def test_sheet_06_reports_added_runs_and_goes_past_a_resonant_one(capsys):
    added = '("resonant", repair, 2 * np.pi), ("a label that is long", repair, 50 / 3),'
    names = run(SHEET_06, edits={"runs = [": f"runs = [{added}"})
    title, computed, _ = names["results"][0]
    x, k = names["points"], 50 / 3
    assert title == "k = 16.6667, a label that is long"
    assert computed == pytest.approx((x - 1) * np.sin(k * x) / (2 * k), abs=1e-7)
    assert len(names["figure"].axes) == 2 * 5
    shown = capsys.readouterr().out
    assert "6.28319 is at resonance" in shown
    rows = names["table_of_runs"](names["table"]).data.splitlines()[2:]
    assert len(rows) == 5 and rows[0].startswith("| 16.6667 | a label that is long | 133 (tanh) |")


@pytest.mark.parametrize("sheet", ["06_rfm_helmholtz", "07_descent_vs_rfm", "08_high_wavenumbers"])
def test_every_hint_on_a_blank_sheet_can_be_asked_for(sheet, capsys):
    run(f"homework/{sheet}", edits={"# hint(": "hint("})
    assert capsys.readouterr().out.count("Hint 1 of") == len(SESSION.verdicts) > 0


def test_lesson_07_keeps_every_setting_inside_its_frames():
    slider = run("07_descent_vs_rfm", "training_slider(runs)")["_"]
    for values in product(*map(get_stops, slider.controls.values())):
        slider.paint(dict(zip(slider.controls, values, strict=True)))
        assert not any(frame.note.get_text() for frame in slider.frames), values


def test_lesson_07_replays_the_runs_of_its_table():
    edits = {"steps=1000": "steps=20", "(1, 10, 100)": "(1, 2.5, 10)"}
    names = run("07_descent_vs_rfm", "training_slider(runs)", edits=edits)
    x, shown = names["_"].figure.axes[0].lines[0].get_data()
    assert shown == pytest.approx(5 * names["runs"]["notes' tanh", 2.5](x))


def own_equation(edits):
    return run("08_high_wavenumbers", "import numpy", "exact=None", edits=edits)


VARYING = "lambda x: 2000 * x**2"


@pytest.mark.parametrize("a0", ["400", "400 + 40j", "1e6", "-25", "0"])
def test_lesson_08_draws_equal_patches_and_complex_solutions(a0):
    solution, widths = own_equation({VARYING: a0})["_"].axes
    x, k = solution.lines[0].get_xdata(), np.sqrt(complex(eval(a0)))
    drawn = sum(
        unit * line.get_ydata() for unit, line in zip([1, 1j], solution.lines, strict=False)
    )
    assert drawn == pytest.approx(np.cos(k * (2 - x)) / np.cos(2 * k), abs=1e-7)
    assert np.ptp(solution.get_ylim()) > 0.5
    assert len(numbers_on(widths.yaxis)) >= 2
    low, high = widths.get_ylim()
    shown = widths.lines[0].get_ydata()
    assert low < shown.min() and shown.max() < high and shown.sum() == pytest.approx(2)


def test_lesson_08_takes_another_source_interval_and_breakpoint():
    edits = {
        VARYING: "0",
        "g=0": "g=lambda x: np.where(x < 0.3, 2, 0)",
        "left, right = 0, 2": "left, right = -1, 1",
        "breakpoints=[]": "breakpoints=[0.3]",
    }
    names = own_equation(edits)
    x, drawn = names["_"].axes[0].lines[0].get_data()
    assert 0.3 in names["u"].edges
    assert drawn == pytest.approx(np.minimum(x - 0.3, 0) ** 2 - 0.69, abs=1e-9)


def test_lesson_08_compares_the_bases_with_another_target_and_seed():
    edits = {
        "np.exp(-3 * ((X - 0.2) ** 2).mean(axis=1))": "np.cos(6 * (X**2).mean(axis=1) ** 0.5)",
        "default_rng(0)": "default_rng(1)",
    }
    marks = ["from timeit", "def build_polynomials(", "def evaluate_target("]
    names = run("08_high_wavenumbers", *marks, edits=edits)  # the cell asserts the comparison
    for name, expected_rank in [("cube", 231), ("square in cube", 6)]:
        A = names["build_polynomials"](names["data_sets"][name][0], 2)
        assert A.shape[1] == 231 and np.linalg.matrix_rank(A) == expected_rank
