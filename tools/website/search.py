"""A Sphinx extension that replaces the search index with the plain text of every section.

ranking.js looks for substrings in it, so Chinese needs no dictionary and a result has an excerpt.
It also gets the rows of the glossary, as synonyms.
Each is a script, because a page opened from disk cannot fetch a file.
"""

import json
import re
from collections import ChainMap
from collections.abc import Iterator
from itertools import batched
from pathlib import Path
from typing import Any

from docutils import nodes
from docutils.utils.math import tex2unichar
from sphinx.application import Sphinx

from tools.website.sources import get_lesson_number

SYMBOLS: ChainMap[str, str] = ChainMap(
    {"dots": "…", "lVert": "‖", "rVert": "‖", "lvert": "|", "rvert": "|", ",": " "},
    {"lt": "<", "gt": ">", "sqrt": "√"},
    tex2unichar.mathaccent,
    tex2unichar.mathalpha,
    tex2unichar.mathbin,
    tex2unichar.mathclose,
    tex2unichar.mathop,
    tex2unichar.mathopen,
    tex2unichar.mathord,
    tex2unichar.mathrel,
)
TEX_COMMAND = re.compile(r"\\([a-zA-Z]+|.)")
TWO_DIMENSIONAL = re.compile(r"\\(begin|[dt]?frac|binom)")
STYLE = re.compile(r"\\(math[a-z]+|operatorname|text|left|right|[bB]ig[lr]?)\b")
ACCENT_AND_LETTER = re.compile("([\u0300-\u036f]) ?(.)")  # in Unicode, the accent comes second
GLOSSARY_PAGE = "notebooks/00_start_here"
GLOSSARY_HEADER = ["English", "中文"]
NAME = re.compile(r"[^（、）]+")  # in a cell such as 正规方程（法方程、正则方程）
SENTENCE_END = re.compile("[.?。？]$")  # bold text that is not a sentence is a term being defined
# By directory, the words that name a page in a query when its number is before or after them.
PAGE_KINDS = {"notebooks": "lesson 课 讲", "notebooks/homework": "homework hw sheet 作业"}


def convert_formula(tex: str) -> str:
    """Return an inline formula as plain text, or an ellipsis if it does not fit on one line."""
    if TWO_DIMENSIONAL.search(tex):
        return "…"
    text = TEX_COMMAND.sub(lambda match: SYMBOLS.get(match[1], match[1]), STYLE.sub("", tex))
    text = re.sub(r"\{(.)\}", r"\1", text).translate(str.maketrans("{}", "()"))
    return ACCENT_AND_LETTER.sub(r"\2\1", text)


def is_glossary(node: nodes.Node) -> bool:
    return isinstance(node, nodes.table) and node.astext().split()[:2] == GLOSSARY_HEADER


def extract_text(node: nodes.Node) -> str:
    """Return `node`'s text, without subsections, raw HTML, displayed formulas or glossary."""
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, nodes.math):
        return convert_formula(node.astext())
    if isinstance(node, nodes.math_block):
        return " … "
    if isinstance(node, nodes.section | nodes.raw | nodes.comment) or is_glossary(node):
        return ""
    separator = "" if isinstance(node, nodes.TextElement) else " "
    return separator.join(map(extract_text, node.children))


def describe_section(section: nodes.section) -> dict[str, str]:
    # Code cells are containers. They go last, so that an excerpt is prose if the prose matches.
    children = sorted(section.children, key=lambda child: isinstance(child, nodes.container))
    title, *body = map(extract_text, children)
    bold_texts = (
        extract_text(node)
        for child in children
        if not isinstance(child, nodes.section)
        for node in child.findall(nodes.strong)
    )
    return {
        "id": section["ids"][-1],
        "title": title,
        "text": " ".join(" ".join(body).split()),
        "definitions": " ".join(text for text in bold_texts if not SENTENCE_END.search(text)),
    }


def describe_page(name: str, tree: nodes.document) -> dict[str, Any]:
    kinds = PAGE_KINDS.get(name.rpartition("/")[0], "").split()
    return {
        "url": f"{name}.html",
        "labels": " ".join(f"{kind} {get_lesson_number(name)} {kind}" for kind in kinds),
        "sections": list(map(describe_section, tree.findall(nodes.section))),
    }


def read_glossary(tree: nodes.document) -> Iterator[list[str]]:
    """Yield all the names of each term in the glossary's tables."""
    for table in tree.findall(is_glossary):
        cells = table.next_node(nodes.tbody).findall(nodes.entry)
        for english, chinese in batched(cells, 2, strict=True):
            yield [english.astext(), *NAME.findall(chinese.astext())]


def write_index(app: Sphinx, error: Exception | None) -> None:
    if error:
        return
    pages = [describe_page(name, app.env.get_doctree(name)) for name in sorted(app.env.found_docs)]
    glossary = list(read_glossary(app.env.get_doctree(GLOSSARY_PAGE)))
    for variable, value in {"searchIndex": pages, "glossary": glossary}.items():
        script = f"const {variable} = {json.dumps(value, ensure_ascii=False)};"
        Path(app.outdir, f"{variable.lower()}.js").write_text(script, encoding="utf-8")


def remove_highlighter(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    """Drop Sphinx's highlighting script, which throws on the text inside a formula's SVG."""
    context["script_files"] = [
        script for script in context["script_files"] if "sphinx_highlight" not in script.filename
    ]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", remove_highlighter)
    app.connect("build-finished", write_index)
    return {"parallel_read_safe": True}
