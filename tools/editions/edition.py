"""Generate an edition's pages and notebooks from the English ones. Nothing is executed."""

import posixpath
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from helpers.language import ENGLISH, say, translate
from least_squares_course import METADATA_KEY
from least_squares_course.for_jupyter import STATIC_NOTICE
from least_squares_course.notebook_format.blank import build_blank_sheet
from least_squares_course.notebook_format.locations import get_lesson_directory
from least_squares_course.notebook_format.metadata import read_metadata
from least_squares_course.notebook_format.reader import get_homework_module, read_solution
from least_squares_course.notebook_format.writer import (
    DESCRIPTION_KEY,
    build_notebook,
    compute_fingerprint,
    serialize_notebook,
)
from tools.editions.literals import translate_notebook_literals
from tools.editions.outputs import copy_saved_outputs
from tools.editions.passages import PARAGRAPH, Change, in_code, in_markdown
from tools.handed_out import RELATIVE_INDEX_PATH, record_sheet
from tools.saving import find_source_notebooks

PAGES = {"README.md": "README.{}.md", "docs/projects.md": "docs/{}/projects.md"}
RECORDINGS = {"docs/k_slider.gif": "docs/{}/k_slider.gif"}  # which are made in each language
FILE_IN_LINK = re.compile(r"(?<=\]\()[\w./-]+\.[a-z]+(?=[#)])")
START = re.compile("python course.py start(?! --language)")
DISPLAY_IMPORT = re.compile(r"^from helpers\.(figures|drill)\b", re.MULTILINE)
LANGUAGE_COMMENT = say("show pictures and controls in this edition's language")


def sources(root: Path) -> dict[str, str]:
    """Return each English file that is translated, by the name of its catalogue."""
    found = {}
    # A notebook without the course's metadata has not been built yet.
    for path in filter(read_metadata, find_source_notebooks(root / "notebooks")):
        kind = "sheet" if path.parent.name == "solutions" else "lesson"
        found[f"{kind}_{path.name[:2]}"] = path.relative_to(root).as_posix()
    return found | {Path(page).stem.lower(): page for page in PAGES}


def twin(place: str, language: str) -> str:
    """Return an English file's place in an edition. A link to that edition turns into one back."""
    if language == ENGLISH:
        return place
    pages = {english: other.format(language) for english, other in (PAGES | RECORDINGS).items()}
    if place.startswith("notebooks/"):
        return get_lesson_directory(language).as_posix() + place.removeprefix("notebooks")
    return (pages | {other: english for english, other in pages.items()}).get(place, place)


def anchor(heading: str) -> str:
    """Return the end of a link to a heading, as GitHub makes it."""
    return "#" + re.sub(r"[^\w -]", "", heading.lstrip("# ")).lower().replace(" ", "-")


def relink(text: str, place: str, move: Callable[[str], str]) -> str:
    """Correct the links of the page at `place`, when every file goes to where `move` says."""

    def moved(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(place), link[0]))
        return posixpath.relpath(f"/{move(target)}", f"/{posixpath.dirname(move(place))}")

    return FILE_IN_LINK.sub(moved, text)


def page(text: str, place: str, language: str, change: Change) -> str:
    """Translate Markdown, and keep its links and its start command within the edition."""
    translated = in_markdown(text, change)
    for heading in (each for each in PARAGRAPH.findall(text) if re.fullmatch("#+ .*", each)):
        translated = translated.replace(f"]({anchor(heading)})", f"]({anchor(change(heading))})")
    translated = START.sub(rf"\g<0> --language {language}", translated)
    return relink(translated, place, lambda each: twin(each, language))


def select_language(source: str, kind: str, language: str) -> str:
    """Return a cell whose imports set the kernel's language.

    A sheet's import of its checks does so. In a lesson, each cell that imports pictures or the
    drill does, so that it can run alone.
    """
    old, new = (f"from {get_homework_module(edition)} import" for edition in (ENGLISH, language))
    if kind == "lesson":
        statement = f"import helpers.{language}  # {translate(LANGUAGE_COMMENT, language)}"
        source = DISPLAY_IMPORT.sub(rf"{statement}\n\g<0>", source, count=1)
    return source.replace(old, new)


def notebook(english: NotebookNode, place: str, language: str, change: Change) -> NotebookNode:
    kind, name = english.metadata[METADATA_KEY].kind, english.metadata[METADATA_KEY].name
    translate_notebook_literals(english, change)
    for cell in english.cells:
        if cell.cell_type == "code":
            cell.source = select_language(in_code(cell.source, change), kind, language)
        else:
            cell.source = page(cell.source, place, language, change)
        if description := cell.metadata.get(DESCRIPTION_KEY):
            cell.metadata[DESCRIPTION_KEY] = change(description)
    translated = build_notebook(
        [cell for cell in english.cells if cell.source], kind, name, language
    )
    translated.metadata[METADATA_KEY]["fingerprint"] = compute_fingerprint(translated)
    translated.metadata[METADATA_KEY]["notice"] = translate(STATIC_NOTICE, language)
    return translated


def generate(root: Path, place: str, language: str, change: Change) -> Iterator[tuple[str, str]]:
    """Yield the place and the text of each file that is made from one English file."""
    text, new_place = (root / place).read_text(encoding="utf-8"), twin(place, language)
    if place.endswith(".md"):
        origin = f"<!-- Generated from {place} by tools/translate.py. Edit the catalogue. -->"
        yield new_place, f"{page(text, place, language, change)}\n{origin}\n"
        return
    translated = notebook(nbformat.reads(text, 4), place, language, change)
    copy_saved_outputs(root / new_place, translated)
    yield new_place, (text := serialize_notebook(translated))
    if "/solutions/" in place:
        solution = read_solution(text.encode())
        sheet = build_blank_sheet(solution)
        yield new_place.replace("/solutions/", "/homework/"), serialize_notebook(sheet)
        yield RELATIVE_INDEX_PATH, record_sheet(root / RELATIVE_INDEX_PATH, solution)
