"""Find and translate the string literals that a reader sees in a notebook's outputs and pictures.

The passage of an f-string is a template, as for `say`: f"rank {r:2}" is "rank {:2}".
"""

import ast
import json
import re
from collections.abc import Iterable, Iterator
from itertools import count
from string import Formatter

from nbformat import NotebookNode

from least_squares_course import METADATA_KEY
from least_squares_course.notebook_format.code import parse_cell
from tools.editions.passages import Change, has_words

LABEL_PARAMETERS = ("label", "title", "xlabel", "ylabel")
LABEL_FUNCTIONS = ("print", "number", "Number", "choice", "panel", *LABEL_PARAMETERS)
PLOT_SETTINGS = ("aspect", "color", "xlim", "ylim", "xscale", "yscale", *LABEL_PARAMETERS)
ACRONYM = re.compile("[A-Z]{3}")  # such as RMS
SINGLE_WORD = re.compile(r"[\w.-]+")
FIELD = re.compile(r"\{[^{}]*\}")
TEXT_COLUMN = re.compile(r"\{:[<>^]?\d\d\}")  # such as {:18}: Chinese needs another layout


def get_strings(nodes: Iterable[ast.expr | None]) -> set[str]:
    return {str(node.value) for node in nodes if isinstance(node, ast.Constant)}


def find_keys(sources: Iterable[str]) -> set[str]:
    """Return the words that these cells both define and look up, unlike a data set's headings.

    They are the keys of their dictionaries, and the listed words that they compare with.
    """
    keys: set[str] = set()
    listed: set[str] = set()
    compared: set[str] = set()
    for node in (node for source in sources for node in ast.walk(parse_cell(source))):
        match node:
            case ast.Dict():
                keys |= get_strings(node.keys)
            case ast.Subscript(ctx=ast.Store()):
                keys |= get_strings([node.slice])
            case ast.List() | ast.Tuple():
                listed |= get_strings(node.elts)
            case ast.Compare():
                compared |= get_strings([node.left, *node.comparators])
    return keys | (listed & compared)


def is_plot_setting(key: ast.AST | None) -> bool:
    return isinstance(key, ast.Constant) and key.value in PLOT_SETTINGS


def is_option(word: ast.Constant, parent: ast.AST, keys: set[str]) -> bool:
    """Tell whether a single word is read by code, as in yscale="log" or air["year"]."""
    match parent:
        case ast.keyword(name):
            return name not in LABEL_PARAMETERS
        case ast.Call(function):
            return not ast.unparse(function).endswith(LABEL_FUNCTIONS)
        case ast.Subscript() | ast.Compare():
            return word.value not in keys
        case ast.Dict(names, values) if any(map(is_plot_setting, names)):
            settings = dict(zip(values, names, strict=True))
            return getattr(settings.get(word), "value", None) not in LABEL_PARAMETERS
    return "_" in str(word.value)


def find_literals(parent: ast.AST, keys: set[str]) -> Iterator[ast.Constant | ast.JoinedStr]:
    """Yield the outermost literals below `parent`, without docstrings and assert messages."""
    for node in ast.iter_child_nodes(parent):
        is_docstring = isinstance(parent, ast.Expr) and isinstance(node, ast.Constant)
        is_excluded = is_docstring or node is getattr(parent, "msg", None)
        match node:
            case ast.Constant(str(text)) if not is_excluded:
                if not (SINGLE_WORD.fullmatch(text) and is_option(node, parent, keys)):
                    yield node
            case ast.JoinedStr() if not is_excluded:
                yield node
            case ast.JoinedStr(parts):  # a key in an assert's message must still match
                for field in parts:
                    yield from find_literals(field, keys)
            case _:
                yield from find_literals(node, keys)


def escape_text(text: str) -> str:
    """Return `text` as it is written between double quotes."""
    return json.dumps(text, ensure_ascii=False)[1:-1]


def escape_braces(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def translate_f_string(node: ast.JoinedStr, keys: set[str], change: Change) -> str | None:
    """Return the source of the translated f-string, or None if the translation is the same."""
    template, originals, expressions = "", [], []
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            conversion = f"!{chr(part.conversion)}" if part.conversion > 0 else ""
            spec = f":{ast.unparse(part.format_spec)[2:-1]}" if part.format_spec else ""
            template += f"{{{conversion}{spec}}}"
            originals.append(f"({ast.unparse(part.value)},)")  # alone, a string is a docstring
            expressions.append(translate_literals(originals[-1], keys, change))
        elif isinstance(part, ast.Constant):
            template += escape_braces(str(part.value))
    prose = FIELD.sub("", template)
    is_passage = has_words(prose) or ACRONYM.search(prose) or TEXT_COLUMN.search(template)
    translation = change(template) if is_passage else template
    if (translation, expressions) == (template, originals):
        return None
    source, positions = "", count()
    for text, field, format_spec, converter in Formatter().parse(translation):
        source += escape_text(escape_braces(text))
        if field is not None:
            expression = expressions[int(field or next(positions))][1:-2]
            suffix = f"!{converter}" * bool(converter) + f":{format_spec}" * bool(format_spec)
            source += f"{{{expression}{suffix}}}"
    return f'f"{source}"'


def translate_literal(node: ast.expr, keys: set[str], change: Change) -> str | None:
    """Return the source of the translated literal, or None if the translation is the same."""
    if isinstance(node, ast.JoinedStr):
        return translate_f_string(node, keys, change)
    text = ast.literal_eval(node)
    translation = change(text) if has_words(text) else text
    return None if translation == text else f'"{escape_text(translation)}"'


def translate_literals(source: str, keys: set[str], change: Change) -> str:
    """Return a cell with its literals translated. `keys` is `find_keys` of the whole notebook."""
    literals = sorted(
        find_literals(parse_cell(source), keys), key=lambda node: (node.lineno, node.col_offset)
    )
    replacements = [(node, translate_literal(node, keys, change)) for node in literals]
    lines = source.encode().split(b"\n")  # a node's columns count the bytes of UTF-8
    for node, replacement in reversed(replacements):
        if replacement:
            first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
            before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
            lines[first : last + 1] = [before + replacement.encode() + after]
    return b"\n".join(lines).decode()


def get_code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def translate_notebook_literals(notebook: NotebookNode, change: Change) -> None:
    """Translate the literals of every code cell, in place.

    A single word may be a label in one notebook and a parameter's name in another. So its passage
    has the notebook as a prefix, as in "lesson_10|lower", and no other notebook shares it.
    """
    entry = notebook.metadata[METADATA_KEY]

    def change_literal(text: str) -> str:
        prefix = f"{entry.kind}_{entry.name[:2]}|" if SINGLE_WORD.fullmatch(text) else ""
        return change(prefix + text).removeprefix(prefix)

    keys = find_keys(cell.source for cell in get_code_cells(notebook))
    for cell in get_code_cells(notebook):
        cell.source = translate_literals(cell.source, keys, change_literal)
