"""Execute lessons and solutions, in English and in Chinese, and generate their blank sheets.

Either every file is updated, or none is.
"""

import argparse
import os
import re
import sys
import tempfile
from itertools import chain
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from helpers.language import ENGLISH
from least_squares_course import METADATA_KEY
from least_squares_course.for_jupyter import STATIC_NOTICE, WIDGET_MIME_TYPE, make_slider_static
from least_squares_course.handout.validation import validate_solution
from least_squares_course.notebook_format.blank import build_blank_sheet
from least_squares_course.notebook_format.metadata import find_originals
from least_squares_course.notebook_format.reader import Sheet, read_cells, read_solution
from least_squares_course.notebook_format.writer import serialize_notebook
from tools.editions.descriptions import build_described_notebook
from tools.editions.edition import twin
from tools.editions.outputs import DIGEST_KEY
from tools.handed_out import RELATIVE_INDEX_PATH, record_sheet
from tools.saving import find_source_notebooks, write, write_generated
from tools.staging import stage_changes
from tools.translate import LANGUAGE, compute_outputs_digests, update_edition

NOTEBOOKS = ROOT / "notebooks"


class BuildError(Exception):
    """A notebook is not fit to commit, or writing it would lose someone's work."""


def clean(outputs: list[NotebookNode], notice: str = STATIC_NOTICE) -> list[NotebookNode]:
    """Return one cell's outputs as they are committed. `notice` precedes a slider's picture."""
    kept: list[NotebookNode] = []
    for output in chain.from_iterable(make_slider_static(raw, notice) for raw in outputs):
        if output.output_type == "error":
            raise BuildError(f"a cell shows an error: {output.evalue}")
        if output.get("name") == "stderr":
            raise BuildError(f"a cell wrote to stderr: {output.text}")
        if WIDGET_MIME_TYPE in output.get("data", {}):
            raise BuildError("a cell shows a widget that is not a Slider, and cannot be saved")
        if output.get("name") == "stdout" and kept and kept[-1].get("name") == "stdout":
            kept[-1].text += output.text  # where the kernel splits printed text varies
        elif output.get("data") != {}:  # which is what a finished progress bar leaves
            kept.append(output)
    for output in kept:
        data = output.get("data", {})
        text = output.get("text", "") + "".join(data[key] for key in data if key[:5] == "text/")
        for folder in (ROOT, Path.home(), sys.prefix, tempfile.gettempdir()):
            if re.search(rf"(?<![\w.]){re.escape(str(folder))}\b", text):
                raise BuildError(f"an output holds the path {folder}")
    return kept


def execute(notebook: NotebookNode, directory: Path, notice: str = STATIC_NOTICE) -> None:
    """Run `notebook` in `directory`, and replace its outputs with the cleaned new ones."""
    client = NotebookClient(notebook, kernel_name="python3", timeout=300, store_widget_state=False)
    # The kernel must import this checkout's checks, even if another copy is installed.
    client.execute(cwd=directory, env=os.environ | {"PYTHONPATH": str(ROOT)})
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = clean(cell.outputs, notice)


def sheet_path(solution: Path) -> Path:
    return solution.parent.parent / "homework" / solution.name


def validate_source(root: Path, path: Path) -> None:
    """Raise an error unless `path` is an English lesson, or a solution that fits its checks."""
    cells, metadata = read_cells(path.read_bytes())
    if path.parent.name == "homework" or metadata.get("kind") == "sheet":
        raise BuildError(f"{path.name} is a homework sheet: build the one in notebooks/solutions")
    if metadata.get("language", ENGLISH) != ENGLISH:
        raise BuildError(f"{path.name} is a translation: build the English notebook")
    is_source_directory = path.parent in (root / "notebooks", root / "notebooks" / "solutions")
    if not (is_source_directory and path.match("[0-9][0-9]_*.ipynb")):
        raise BuildError(f"{path} must be NN_name.ipynb in notebooks or notebooks/solutions")
    for other_path in find_originals(path.parent):
        if other_path != path and other_path.name[:2] == path.name[:2]:
            raise BuildError(f"{path.name} has the same number as {other_path.name}")
    if path.parent.name == "solutions":
        validate_solution(Sheet(path.stem, cells, ENGLISH))


def stage_notebook(root: Path, staging_root: Path, source_path: str) -> None:
    """Execute one notebook, and stage it, with a solution's blank sheet and index entry."""
    is_solution = Path(source_path).parent.name == "solutions"
    path, kind = root / source_path, "solution" if is_solution else "lesson"
    notebook = nbformat.read(path, as_version=4)
    execute(notebook, path.parent)
    text = serialize_notebook(build_described_notebook(notebook.cells, kind, path.stem))
    write(text, staging_root / source_path)
    if is_solution:
        solution = read_solution(text.encode())
        blank_text = serialize_notebook(build_blank_sheet(solution))
        write_generated(blank_text, staging_root, sheet_path(Path(source_path)).as_posix())
        index_path = staging_root / RELATIVE_INDEX_PATH
        write(record_sheet(index_path, solution), index_path)


def stage_translation(root: Path, staging_root: Path, source_path: str, digest: str) -> None:
    """Execute the staged translation of a notebook, and record `digest` with its outputs."""
    path = staging_root / twin(source_path, LANGUAGE)
    notebook = nbformat.read(path, as_version=4)
    entry = notebook.metadata[METADATA_KEY]
    execute(notebook, (root / source_path).parent, entry.notice)
    executed = build_described_notebook(notebook.cells, entry.kind, entry.name, LANGUAGE)
    executed.metadata[METADATA_KEY] = entry | {DIGEST_KEY: digest}
    write(serialize_notebook(executed), path)


def build_notebooks(root: Path, paths: list[Path]) -> list[str]:
    """Build `paths` and all that is generated from them. Return the catalogues' faults."""
    for path in paths:
        validate_source(root, path)
    source_paths = [path.relative_to(root).as_posix() for path in paths]
    with stage_changes(root, inputs=source_paths) as staging_root:
        for source_path in source_paths:
            print(f"running {source_path}", flush=True)
            stage_notebook(root, staging_root, source_path)
        faults = update_edition(staging_root, root, source_paths)
        digests = compute_outputs_digests(staging_root, root, source_paths)
        for source_path, digest in digests.items():
            print(f"running {twin(source_path, LANGUAGE)}", flush=True)
            stage_translation(root, staging_root, source_path, digest)
    return faults


def verify(path: Path) -> None:
    """Require that a notebook has been built, and that a solution's sheet is its blank."""
    notebook = nbformat.read(path, as_version=4)
    if notebook.metadata.get(METADATA_KEY, {}).get("name") != path.stem:
        raise BuildError("it has never been built, so pytest would pass it over")
    if path.parent.name == "solutions":
        sheet = sheet_path(path)
        solution = read_solution(path.read_bytes())
        validate_solution(solution)
        if not sheet.exists() or nbformat.read(sheet, 4) != build_blank_sheet(solution):
            raise BuildError(f"{sheet} is not the blank of this solution")
        index_path = path.parents[2] / RELATIVE_INDEX_PATH
        if record_sheet(index_path, solution) != index_path.read_text(encoding="utf-8"):
            raise BuildError(f"{index_path} lacks this sheet's text")


def verify_notebooks(paths: list[Path]) -> int:
    """Print the result for each of `paths`, and return the exit status."""
    status = 0
    for path in paths:
        try:
            verify(path)
            print(f"ok      {path}")
        except (BuildError, OSError, ValueError) as error:
            print(f"FAILED  {path}: {error}", file=sys.stderr)
            status = 1
    return status


def main(arguments: list[str] | None = None, root: Path = ROOT) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="all of them by default")
    parser.add_argument("--check", action="store_true", help="only compare sheets and solutions")
    options = parser.parse_args(arguments)
    paths = [path.resolve() for path in options.notebooks]
    paths = paths or find_source_notebooks(root / "notebooks")
    if options.check:
        return verify_notebooks(paths)
    try:
        faults = build_notebooks(root, paths)
    except (
        BuildError,
        CellExecutionError,
        CellTimeoutError,
        DeadKernelError,
        OSError,
        SyntaxError,
        ValueError,
    ) as error:
        print(f"FAILED  {error}\nNo file was changed.", file=sys.stderr)
        return 1
    print("ok      Both editions are built.")
    if faults:
        print("The Chinese edition works, and has English where a translation is lacking:")
        print(*faults, sep="\n")
        print("To translate, edit helpers/translations/zh/*.po and build again.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
