"""Every saved figure has a description in both editions, and the website uses it."""

import re

import nbformat
import pytest

from helpers.language import CHARACTER, LANGUAGES
from tools.editions.descriptions import DESCRIPTION_KEY
from tools.editions.edition import twin
from tools.saving import find_source_notebooks
from tools.translate import ROOT
from tools.website.frames import is_slider_cell
from tools.website.sources import convert_source

PATHS = [path.relative_to(ROOT).as_posix() for path in find_source_notebooks(ROOT / "notebooks")]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("path", PATHS)
def test_each_figure_has_its_own_description(path, language):
    for cell in nbformat.read(ROOT / twin(path, language), 4).cells:
        if is_slider_cell(cell):  # which the website labels from its current frame
            continue
        outputs = cell.get("outputs", [])
        figure_count = sum("image/png" in output.get("data", {}) for output in outputs)
        description = cell.metadata.get(DESCRIPTION_KEY, "")
        assert figure_count == bool(description), (
            f"{cell.id} must have one figure and the metadata key {DESCRIPTION_KEY!r}, or neither"
        )
        if description:
            assert bool(re.search(CHARACTER, description)) == (language == "zh"), cell.id


@pytest.mark.parametrize(("language", "expected"), [("en", "sine signal"), ("zh", "正弦信号")])
def test_the_website_uses_the_description_as_alternative_text(language, expected):
    path = twin("notebooks/solutions/01_linear_regression.ipynb", language)
    page = nbformat.reads(convert_source(path, (ROOT / path).read_bytes(), language, {}), 4)
    (cell,) = (cell for cell in page.cells if "mystnb" in cell.metadata)
    assert expected in cell.metadata.mystnb.image.alt
