"""Keep a translated notebook's saved outputs, and identify what they were computed from."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from least_squares_course import METADATA_KEY
from least_squares_course.notebook_format.code import parse_cell
from tools.editions.literals import get_code_cells, translate_notebook_literals
from tools.editions.messages import find_module_messages
from tools.editions.passages import Change

DIGEST_KEY = "outputs_digest"


def copy_saved_outputs(saved_path: Path, notebook: NotebookNode) -> None:
    """Give `notebook` the outputs and digest of `saved_path`, or none if its cells do not match."""
    cells = get_code_cells(notebook)
    for cell in cells:
        cell.outputs, cell.execution_count = [], None
    if not saved_path.exists():
        return
    try:
        saved = nbformat.read(saved_path, as_version=4)
        digest = saved.metadata[METADATA_KEY][DIGEST_KEY]
    except ValueError, KeyError:  # tools/build.py has not executed this file
        return
    if len(get_code_cells(saved)) == len(cells):
        notebook.metadata[METADATA_KEY][DIGEST_KEY] = digest
        for cell, saved_cell in zip(cells, get_code_cells(saved), strict=True):
            cell.outputs, cell.execution_count = saved_cell.outputs, saved_cell.execution_count


def find_imported_paths(source: str, code_root: Path) -> Iterator[Path]:
    """Yield the file of each module of `helpers` that `source` imports a name from, or imports."""
    for node in ast.walk(parse_cell(source)):
        if isinstance(node, ast.ImportFrom) and str(node.module).split(".")[0] == "helpers":
            path = code_root.joinpath(*str(node.module).split("."))
            submodules = [path / f"{alias.name}.py" for alias in node.names]
            candidates = [path.with_suffix(".py"), path / "__init__.py", *submodules]
            yield from filter(Path.is_file, candidates)


def find_reachable_messages(sources: Iterable[str], code_root: Path) -> set[str]:
    """Return the messages of the modules that `sources` import, directly or indirectly."""
    paths: set[Path] = set()
    pending = list(sources)
    while pending:
        new_paths = set(find_imported_paths(pending.pop(), code_root)) - paths
        pending += [path.read_text(encoding="utf-8") for path in new_paths]
        paths |= new_paths
    return {text for path in paths for text, _ in find_module_messages(path)}


def compute_outputs_digest(
    english_path: Path, code_root: Path, change: Change, messages: Mapping[str, str]
) -> str:
    """Digest the code with its literals translated, and the `messages` that it can display.

    The translations of comments and of Markdown are left out, since they change no output.
    """
    notebook = nbformat.read(english_path, as_version=4)
    translate_notebook_literals(notebook, change)
    code = [cell.source for cell in get_code_cells(notebook)]
    reachable = sorted(find_reachable_messages(code, code_root) & messages.keys())
    content = json.dumps([code, {text: messages[text] for text in reachable}])
    return hashlib.sha256(content.encode()).hexdigest()
