import ast
import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from least_squares_course.notebook_format.writer import build_notebook, serialize_notebook
from tools import build, translate
from tools.editions.agreement import differences
from tools.editions.catalogues import translations
from tools.editions.edition import generate, sources, twin
from tools.editions.messages import in_python
from tools.editions.passages import in_code
from tools.saving import write
from tools.translate import ROOT

LESSON = "notebooks/03_qr.ipynb"
CODE = """import numpy as np
from helpers.figures.lesson_03 import householder_slider
print(f"QR: {10.0:.1f} digits")"""
CHINESE = translations(ROOT / "helpers/translations/zh")
NOTEBOOKS = [place for place in sources(ROOT).values() if place.endswith(".ipynb")]


class TextRemover(ast.NodeTransformer):
    """Reduce code to what both editions share: no strings, and no choice of a language."""

    def visit_Constant(self, node):
        return ast.Constant("") if isinstance(node.value, str) else node

    def visit_JoinedStr(self, node):
        fields = (part for part in node.values if isinstance(part, ast.FormattedValue))
        return ast.Constant(sorted(ast.dump(self.visit(field.value)) for field in fields))


@pytest.mark.parametrize("place", NOTEBOOKS)
def test_both_editions_have_the_same_code_apart_from_strings(place):
    """The edition is generated afresh, as a student may have edited the one in this checkout."""

    def parse_code(text):
        cells = [cell for cell in nbformat.reads(text, 4).cells if cell.cell_type == "code"]
        sources = (re.sub(r"import helpers\.zh.*|\.zh(?= import)", "", c.source) for c in cells)
        return [ast.dump(TextRemover().visit(ast.parse(source))) for source in sources]

    _, chinese = next(generate(ROOT, place, "zh", lambda passage: CHINESE.get(passage, passage)))
    assert "的" in chinese and parse_code(chinese) == parse_code((ROOT / place).read_text("utf-8"))


def save_source_as_output(notebook, *options):
    """Stand in for a kernel."""
    notebook.cells[-1].outputs = [new_output("stream", text=notebook.cells[-1].source)]


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course of one short lesson."""
    cells = [new_markdown_cell("After this lesson you can"), new_code_cell(CODE)]
    write(serialize_notebook(build_notebook(cells, "lesson", "03_qr")), tmp_path / LESSON)
    for directory in ["helpers/translations", "helpers/figures"]:
        shutil.copytree(
            ROOT / directory, tmp_path / directory, ignore=shutil.ignore_patterns("font")
        )
    monkeypatch.setattr(translate, "sources", lambda root: {"lesson_03": LESSON})
    monkeypatch.setattr(translate, "messages", lambda root: [("figures", "mirror", "")])
    monkeypatch.setattr(build, "execute", save_source_as_output)
    assert "run tools/build.py" in translate.translate_course(tmp_path)[0]
    assert build.build_notebooks(tmp_path, [tmp_path / LESSON]) == []
    return tmp_path


def replace(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def test_a_changed_passage_fails_until_it_is_revised(course):
    replace(course / LESSON, "After this lesson you can", "After this lesson you will be able to")
    assert len(translate.check_edition(course)) == 2  # one is missing, and one is left over
    (fault,) = translate.translate_course(course)
    assert "fuzzy" in fault and translate.check_edition(course) == [fault]
    assert "you will be able to" in (course / twin(LESSON, "zh")).read_text(encoding="utf-8")

    catalogue = course / "helpers/translations/zh/lesson_03.po"
    replace(catalogue, "#, fuzzy\n", "")
    replace(catalogue, "学完本课", "读完本课")
    assert "is not what" in translate.check_edition(course)[0]
    assert translate.translate_course(course) == translate.check_edition(course) == []
    assert "读完本课" in (course / twin(LESSON, "zh")).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (LESSON, "10.0", "11.0"),
        ("helpers/translations/zh/lesson_03.po", "位有效数字", "位"),
        ("helpers/translations/zh/figures.po", "镜面", "反射面"),
    ],
)
def test_outputs_are_kept_but_fail_the_check_until_they_are_built_again(course, path, old, new):
    def read_outputs():
        return nbformat.read(course / twin(LESSON, "zh"), 4).cells[-1].outputs

    before = read_outputs()
    assert "QR：{10.0:.1f} 位有效数字" in before[0].text and "import helpers.zh" in before[0].text
    replace(course / path, old, new)
    (fault,) = translate.translate_course(course)
    assert f"run tools/build.py {LESSON}" in fault and translate.check_edition(course) == [fault]
    assert read_outputs() == before
    build.build_notebooks(course, [course / LESSON])
    assert translate.check_edition(course) == []


def test_a_description_is_a_passage_that_needs_no_execution(course):
    notebook = nbformat.read(course / LESSON, 4)
    notebook.cells[-1].metadata["alt"] = "The curve rises."
    write(serialize_notebook(notebook), course / LESSON)
    (fault,) = translate.translate_course(course)
    assert "The curve rises." in fault and translate.check_edition(course) == [fault]

    catalogue = course / "helpers/translations/zh/lesson_03.po"
    replace(catalogue, 'rises."\nmsgstr ""', 'rises."\nmsgstr "曲线上升。"')
    assert translate.translate_course(course) == []
    assert nbformat.read(course / twin(LESSON, "zh"), 4).cells[-1].metadata.alt == "曲线上升。"


def test_an_inconsistent_translation_appears_in_english(course):
    replace(course / "helpers/translations/zh/lesson_03.po", "学完本课", "学完 2 课")
    (fault,) = translate.translate_course(course)
    assert "adds the numbers 2" in fault
    assert "After this lesson" in (course / twin(LESSON, "zh")).read_text(encoding="utf-8")


def test_a_students_work_is_not_overwritten(course):
    chinese = course / twin(LESSON, "zh")
    replace(chinese, "import numpy as np", "import numpy as np  # 我的笔记")
    before = chinese.read_bytes()
    (fault,) = translate.translate_course(course)
    assert "has been edited" in fault and chinese.read_bytes() == before


@pytest.mark.parametrize(
    ("english", "chinese", "words"),
    [
        ("Take $k = 10$.", "取 $k = 100$。", "formulas"),
        ("Use $k$, not $k$.", "用 $k$。", "formulas"),
        ("It has 200 rows.", "共 2000 行。", "numbers"),
        ("Call `lstsq`.", "调用 `pinv`。", "code spans"),
        ("Use np.outer here.", "这里用 np.inner。", "names"),
        ("See [it](01.ipynb).", "见[此](02.ipynb)。", "links"),
        ("{} of {:.1e}", "{} 与 {}", "placeholders"),
        ("{} of {}", "{} 与 {1}", "mixes"),
        ("- one\n- two", "- 一二", "lists"),
        ("**First.** Go on.", "**首先。**继续。", "would show"),
        ("So, go on.", "因此,继续。", "half-width"),
        (r"$$x, \text{since 1958}$$", r"$$x, \text{自 1959 年}$$", "formulas"),
    ],
)
def test_a_translation_that_differs_is_caught(english, chinese, words):
    assert words in " ".join(differences(english, chinese))


def test_a_free_but_faithful_translation_passes():
    english = "**The residual (残差).** For {} rows, `r` is $y - Ax$, as in §1.3, to {:.0e}."
    assert not list(
        differences(english, "**残差。** 由 §1.3，`r` 即 $y - Ax$（{1:.0e}，{0} 行）。")
    )


def test_only_comments_and_docstrings_are_passages():
    source = '''def f():
    """Say it."""
    # BEGIN SOLUTION
    return "# a string", """some text"""  # the reason
# hint("f")
# x = g(1)  # or this'''
    expected = source.replace("Say it", "SAY IT").replace("the reason", "THE REASON")
    assert in_code(source, str.upper) == expected.replace("or this", "OR THIS")


def test_an_f_string_in_a_check_is_refused():
    with pytest.raises(ValueError, match="use say"):
        list(in_python(ast.parse('require(ok, f"the rank is {rank}")'), everything=True))
