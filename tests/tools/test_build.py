import shutil

import nbformat
import pytest
from nbformat.v4 import new_notebook, new_output

from least_squares_course import SLIDER_KERNEL_KEY
from least_squares_course.for_jupyter import STATIC_NOTICE, WIDGET_MIME_TYPE
from least_squares_course.notebook_format.blank import build_blank_sheet
from least_squares_course.notebook_format.reader import Cell, Sheet
from least_squares_course.notebook_format.writer import serialize_notebook
from least_squares_course.safe_write import write_atomically
from tests.homework.sheets import load_solution, replace_text
from tools import build, saving, staging, translate

WIDGET_VIEW = {WIDGET_MIME_TYPE: {"model_id": "1"}}
WORKED = "def f():\n    # BEGIN SOLUTION\n    return 41 + 1\n    # END SOLUTION\n\n\nf()"


def write(notebook, path):
    saving.write(serialize_notebook(notebook), path)


@pytest.fixture
def solution(tmp_path, monkeypatch):
    """Solution 03, in a course that has nothing else."""
    path = tmp_path / "notebooks/solutions/03_例.ipynb"
    write(new_notebook(cells=load_solution("03").cells), path)
    saving.write("", tmp_path / translate.CATALOGUE_DIRECTORY / "messages.po")
    monkeypatch.setattr("tools.editions.edition.PAGES", {})
    return path


def run_build(path, *options):
    return build.main([*options, str(path)], root=path.parents[2])


def skip_execution(notebook, *options):
    pass


@pytest.fixture
def sheet(solution, monkeypatch):
    """A generated sheet, from a build that starts no kernel."""
    monkeypatch.setattr(build, "execute", skip_execution)
    assert run_build(solution) == 0
    return build.sheet_path(solution)


def edit_notebook(path, old="Homework 03", new="Sheet 03"):
    write(replace_text(nbformat.read(path, 4), [(old, new)]), path)


@pytest.fixture
def assert_refused(tmp_path, capsys):
    """Return a function that requires a build to fail with a message, and to change no file."""

    def run_failing_build(path, expected):
        before = staging.read_files(tmp_path)
        assert run_build(path) == 1
        assert expected in capsys.readouterr().err
        assert staging.read_files(tmp_path) == before

    return run_failing_build


def test_executes_in_place_and_generates_the_blank(solution):
    edit_notebook(solution, "score(3)", f"score(3)\n{WORKED}")
    assert run_build(solution, "--check") == 1
    assert run_build(solution) == 0
    cell = nbformat.read(solution, 4).cells[-1]
    assert (cell.metadata, cell.outputs[-1].data) == ({}, {"text/plain": "42"})
    cell = nbformat.read(build.sheet_path(solution), 4).cells[-3]
    assert "41" not in cell.source and "    raise NotImplementedError" in cell.source
    assert run_build(solution, "--check") == 0
    chinese = nbformat.read(solution.parents[1] / "zh/solutions" / solution.name, 4)
    assert "得分" in chinese.cells[-1].outputs[0].text


def test_a_description_is_kept_in_the_solutions_and_left_out_of_the_sheets(solution, sheet):
    notebook = nbformat.read(solution, 4)
    notebook.cells[-1].metadata["alt"] = description = "The curve rises to the answer."
    write(notebook, solution)
    assert run_build(solution) == 0
    for path in (solution, solution.parents[1] / "zh/solutions" / solution.name):
        assert nbformat.read(path, 4).cells[-1].metadata == {"alt": description}
    for path in (sheet, solution.parents[1] / "zh/homework" / solution.name):
        assert description not in path.read_text(encoding="utf-8")


def test_a_failing_translation_changes_nothing(solution, monkeypatch, assert_refused):
    def fail_in_chinese(notebook, *options):
        if "helpers.homework.zh" in str(notebook):
            raise build.BuildError("a cell shows an error")

    monkeypatch.setattr(build, "execute", fail_in_chinese)
    assert_refused(solution, "a cell shows an error")


def test_a_failing_notebook_changes_nothing(solution, assert_refused):
    edit_notebook(solution, "import scipy.linalg", "1 / 0")
    assert_refused(solution, "ZeroDivisionError")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('check("add_observation"', '# check("add_observation"', "declares add_observation"),
        ("score(3)", 'check("other", len)\nscore(3)', "checks other"),
        ("score(3)", "score(4)", "must be score(3)"),
        ("score(3)", "def add_observation(): return 1\nscore(3)", "# BEGIN SOLUTION"),
    ],
)
def test_a_solution_must_agree_with_its_checks(solution, assert_refused, old, new, expected):
    edit_notebook(solution, old, new)
    assert_refused(solution, expected)


def test_two_solutions_cannot_share_a_number(solution, sheet, assert_refused):
    assert_refused(shutil.copyfile(solution, solution.with_stem("03_other")), "same number")


@pytest.mark.parametrize("directory", ["notebooks/homework", "notebooks/zh/homework"])
@pytest.mark.parametrize(
    "change",
    [
        edit_notebook,
        lambda path: path.write_bytes(b"<<<<<<< a merge conflict"),
        lambda path: write(new_notebook(), path),
    ],
)
def test_an_edited_sheet_stops_the_build(
    solution, sheet, tmp_path, assert_refused, directory, change
):
    change(tmp_path / directory / sheet.name)
    edit_notebook(solution)
    assert_refused(solution, f"{directory}/{sheet.name} has been edited")


def test_a_sheet_is_not_built(sheet, assert_refused):
    assert_refused(sheet, "is a homework sheet")


def test_an_untouched_sheet_follows_its_solution(solution, sheet):
    edit_notebook(solution)
    assert run_build(solution, "--check") == 1
    assert run_build(solution) == 0
    assert "Sheet 03" in nbformat.read(sheet, 4).cells[0].source


@pytest.mark.parametrize("is_first_build", [True, False])
def test_a_failed_write_is_rolled_back(solution, monkeypatch, assert_refused, is_first_build):
    def write_unless_index(path, content):
        if path.suffix == ".json":  # the last file to be committed
            raise PermissionError("the index is locked")
        write_atomically(path, content)

    monkeypatch.setattr(build, "execute", skip_execution)
    if not is_first_build:
        run_build(solution)
    edit_notebook(solution)
    monkeypatch.setattr(staging, "write_atomically", write_unless_index)
    assert_refused(solution, "the index is locked")


def test_a_solution_saved_during_the_build_is_kept(solution, sheet, monkeypatch):
    edited = replace_text(nbformat.read(solution, 4), [("Homework 03", "Sheet 03")])
    monkeypatch.setattr(build, "execute", lambda *arguments: write(edited, solution))
    assert run_build(solution) == 1
    assert "Sheet 03" in nbformat.read(solution, 4).cells[0].source


@pytest.mark.parametrize("source", [WORKED.replace("# END", "#END"), WORKED.replace("BEGIN", "")])
def test_a_bad_marker_cannot_leak_the_solution(source):
    with pytest.raises(ValueError, match="marker"):
        build_blank_sheet(Sheet("01_a", [Cell("code", source)], "en"))


def stream(name, text):
    return new_output("stream", name=name, text=text)


def test_cleaning_drops_widgets_and_progress_bars():
    slider = new_output(
        "display_data", WIDGET_VIEW | {"image/png": "AA=="}, metadata={SLIDER_KERNEL_KEY: [1]}
    )
    bar = new_output("display_data", {})
    text, notice, picture = build.clean([stream("stdout", "a"), bar, stream("stdout", "b"), slider])
    assert text.text == "ab"
    assert (notice.data, picture.data) == ({"text/plain": STATIC_NOTICE}, {"image/png": "AA=="})


@pytest.mark.parametrize(
    ("output", "words"),
    [
        (stream("stderr", "RuntimeWarning: overflow"), "overflow"),
        (new_output("display_data", WIDGET_VIEW), "widget"),
        (stream("stdout", f"in {build.NOTEBOOKS}"), "path"),
        (new_output("error", ename="Unsolved", evalue="f: wrong", traceback=[]), "f: wrong"),
    ],
)
def test_outputs_that_are_unfit_to_commit(output, words):
    with pytest.raises(build.BuildError, match=words):
        build.clean([output])
