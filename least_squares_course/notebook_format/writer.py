"""Build and serialize a course notebook, with nothing that varies between runs or machines."""

import hashlib
import json

import nbformat
from nbformat import NotebookNode

from helpers.language import ENGLISH
from least_squares_course import METADATA_KEY
from least_squares_course.notebook_format.metadata import build_metadata

KERNEL_SPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}
DESCRIPTION_KEY = "alt"  # in a cell's metadata: its figure's alternative text, for the website
KEPT_KEYS = ("tags", DESCRIPTION_KEY)


def build_notebook(
    cells: list[NotebookNode], kind: str, name: str, language: str = ENGLISH
) -> NotebookNode:
    """Return a notebook of these cells. Their ids are renumbered, and only `KEPT_KEYS` are kept."""
    for index, cell in enumerate(cells):
        cell.id = f"cell-{index:02}"
        cell.metadata = {key: cell.metadata[key] for key in KEPT_KEYS if cell.metadata.get(key)}
    metadata = {
        "kernelspec": KERNEL_SPEC,
        "language_info": {"name": "python"},
        METADATA_KEY: build_metadata(kind, name, language),
    }
    return nbformat.v4.new_notebook(cells=cells, metadata=nbformat.from_dict(metadata))


def serialize_notebook(notebook: NotebookNode) -> str:
    return nbformat.writes(notebook) + "\n"


def compute_fingerprint(notebook: NotebookNode) -> str:
    """Digest the cells' sources, which running the notebook does not change."""
    sources = [(cell.cell_type, cell.source) for cell in notebook.cells if cell.source]
    return hashlib.sha256(json.dumps(sources).encode()).hexdigest()
