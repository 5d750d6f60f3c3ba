"""Lay one edition out as Sphinx reads it. A page has the same path in both editions."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from html import escape
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output
from PIL import Image

from helpers.language import ENGLISH, LANGUAGES, say, translate
from least_squares_course.handout.course_files import generate_course_files
from least_squares_course.notebook_format.blank import (
    ANSWER_PLACEHOLDER,
    HEADER_TAG,
    INSTRUCTION_TAG,
)
from least_squares_course.notebook_format.handed_out import remove_course_calls
from least_squares_course.notebook_format.writer import DESCRIPTION_KEY
from tools.editions.edition import relink, twin
from tools.website.frames import is_slider_cell
from tools.website.settings import NOTEBOOK_ONLY_QUESTIONS, PREDICTION

CONTENTS = {
    say("Lessons"): "notebooks/*",
    say("Homework"): "notebooks/homework/*",
    say("Worked solutions"): "notebooks/solutions/*",
    say("Documentation"): "docs/*",
}
TOCTREE = "\n```{{toctree}}\n:caption: {}\n:glob:\n:hidden:\n\n{}\n```\n"
CHANGELOG = "CHANGELOG.md"
LANGUAGE_LINK = re.compile(r"^.*\]\(README(\.\w+)?\.md\).*\n", re.MULTILINE)  # the theme adds one
NOTEBOOK_ONLY_TAGS = {"notebook-only", HEADER_TAG, INSTRUCTION_TAG}
NOTEBOOK_ONLY_TEXT = re.compile(r'<span class="notebook-only">.*?</span> ?')
OUTPUT_CALL = re.compile(r"\b(print|display)\(")
OUTPUT_NOTICE = say("This output is computed from your answers, so only the notebook shows it.")
SHEET_NOTICE = say("These are the problems. The notebook also has instructions, checks and hints.")
SOME_SETTINGS = say(
    "These pictures were drawn in advance, for some settings. In the notebook, every setting works."
)


def get_site_path(path: str) -> str:
    """Return the path of a file of either edition, relative to its edition of the site."""
    if re.fullmatch(r"README(\.\w+)?\.md", path):
        return "index.md"
    path = "docs/changelog.md" if path == CHANGELOG else path
    return "/".join(part for part in path.split("/") if part not in LANGUAGES)


def get_lesson_number(path: str) -> str:
    return PurePosixPath(path).name.partition("_")[0]


def read_files(root: Path, language: str, solutions: bool) -> Iterator[tuple[str, bytes]]:
    """Yield the path and content of a hand-out's files, the README and the changelog."""
    for path, content in generate_course_files(root, solutions, language).items():
        yield path.as_posix(), content
    for page in (twin("README.md", language), CHANGELOG):
        yield page, (root / page).read_bytes()


def render_download_script(path: str, content: bytes) -> str:
    """Return a script that saves a notebook, under a name that no other notebook has.

    A page opened from disk can load a script, but can neither fetch nor download a file.
    """
    notebook_path = PurePosixPath(path)
    file_name = "_".join([notebook_path.stem, *notebook_path.parts[1:-1]]) + ".ipynb"
    return f"saveFile(...{json.dumps([file_name, content.decode()], ensure_ascii=False)});"


def render_tab_label(questions: list[int], language: str) -> str:
    labels = [say("Prediction")] if PREDICTION in questions else []
    if numbers := [str(question) for question in questions if question != PREDICTION]:
        labels.append(say("Try {}", ", ".join(numbers)))
    return " · ".join(translate(label, language) for label in labels)


def render_slider(lesson_number: str, slider: dict[str, Any], language: str) -> str:
    """Return the element that slider.js fills in, and the note below it."""
    frames_url = "../" * (1 if language == ENGLISH else 2) + f"frames/{lesson_number}/"
    description = slider | {
        "framesUrl": frames_url,
        "tabLabels": [render_tab_label(tab["questions"], language) for tab in slider["tabs"]],
    }
    notes = [SOME_SETTINGS] + [
        say("Item {} of “Try these” changes code, so it needs the notebook.", question)
        for question in NOTEBOOK_ONLY_QUESTIONS.get(lesson_number, [])
    ]
    serialized = json.dumps(description, ensure_ascii=False, separators=(",", ":"))
    return (
        f'<div class="slider" data-slider="{escape(serialized)}"></div>'
        f'<p class="aside">{" ".join(translate(note, language) for note in notes)}</p>'
    )


def remove_notebook_instructions(notebook: NotebookNode, language: str) -> None:
    """Remove what applies only in a notebook: a sheet keeps its problems, as a report does."""
    cells = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = NOTEBOOK_ONLY_TEXT.sub("", cell.source)
        tags = cell.metadata.get("tags", [])
        if HEADER_TAG in tags:
            cells.append(new_markdown_cell(translate(SHEET_NOTICE, language)))
        is_course_call = cell.cell_type == "code" and not remove_course_calls(cell.source)
        is_placeholder = cell.source == translate(ANSWER_PLACEHOLDER, language)
        if NOTEBOOK_ONLY_TAGS.isdisjoint(tags) and not (is_course_call or is_placeholder):
            cells.append(cell)
    notebook.cells = cells


def mark_missing_outputs(sheet: NotebookNode, language: str) -> None:
    """Put a notice in place of each table or figure, which the text of a blank `sheet` mentions."""
    html = f'<p class="aside missing-output">{translate(OUTPUT_NOTICE, language)}</p>'
    for cell in sheet.cells:
        if cell.cell_type == "code" and OUTPUT_CALL.search(cell.source):
            cell.outputs = [new_output("display_data", {"text/html": html})]


def convert_source(path: str, content: bytes, language: str, sliders: Mapping[str, Any]) -> bytes:
    """Return a file with links that work on the site, and with its entry in `sliders`."""
    if path.endswith(".md"):
        return relink(LANGUAGE_LINK.sub("", content.decode()), path, get_site_path).encode()
    if not path.endswith(".ipynb"):
        return content
    notebook = nbformat.reads(content.decode(), 4)
    remove_notebook_instructions(notebook, language)
    if PurePosixPath(path).parent.name == "homework":
        mark_missing_outputs(notebook, language)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, path, get_site_path)
        elif is_slider_cell(cell):
            lesson_number = get_lesson_number(path)
            html = render_slider(lesson_number, sliders[lesson_number][language], language)
            cell.outputs = [new_output("display_data", {"text/html": html})]
        for output in cell.get("outputs", []):
            if "image/png" in (data := output.get("data", {})):
                data["image/png"] = quantize_png(data["image/png"])
                alternative = cell.metadata.get(DESCRIPTION_KEY, data.get("text/plain", ""))
                cell.metadata["mystnb"] = {"image": {"alt": alternative}}
    return nbformat.writes(notebook).encode()


def quantize_png(png: str) -> str:
    """Reduce a base64 PNG to 256 colours, which leaves a third of its size."""
    picture = Image.open(BytesIO(b64decode(png))).convert("RGB").quantize()
    picture.save(file := BytesIO(), "png")
    return b64encode(file.getvalue()).decode()


def render_toctrees(source_directory: Path, language: str) -> str:
    """Return the navigation, which goes at the end of the first page."""
    return "".join(
        TOCTREE.format(translate(title, language), glob)
        for title, glob in CONTENTS.items()
        if any(source_directory.glob(glob))
    )
