"""The Sphinx settings of the site, and what it adds to Sphinx."""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.locale import _
from sphinx.util.logging import getLogger

from helpers.language import ENGLISH, LANGUAGES, LOCALES, say, translate
from least_squares_course.reports.formulas import Typesetter

WEBSITE_DIRECTORY = Path(__file__).parent
SCRIPT_NAMES = ("page.js", "slider.js", "query.js", "ranking.js", "search.js")
# An HTML parser needs none of these in a formula's SVG, and they are 7% of the site's HTML.
XML_NAMESPACES = re.compile(r' xmlns(:xlink)?="[^"]*"|xlink:(?=href=)')
THEME_WORDS = (say("Previous"), say("Next"), say("Home"))  # which Sphinx's own catalogue lacks
TITLE = say("Least squares and the random feature method")


def create_config(language: str) -> dict[str, Any]:
    (other,) = LANGUAGES.keys() - {language}
    return {
        "extensions": ["myst_nb", __name__, "tools.website.search"],
        "templates_path": [str(WEBSITE_DIRECTORY / "templates")],
        "html_static_path": [str(WEBSITE_DIRECTORY / "static")],
        "language": LOCALES[language],
        "project": translate(TITLE, language),
        "html_title": translate(TITLE, language),
        "nb_execution_mode": "off",
        "nb_render_markdown_format": "myst",
        "myst_enable_extensions": ["dollarmath"],
        "myst_heading_anchors": 3,
        "myst_update_mathjax": False,
        "smartquotes": False,  # which would turn --option into a dash
        "html_theme": "furo",
        "html_math_renderer": "svg",
        "html_search_language": "en",  # for the stemmer and the stop words
        "html_css_files": ["course.css"],
        "html_js_files": [(name, {"defer": "defer"}) for name in SCRIPT_NAMES],
        "html_copy_source": False,
        "html_show_copyright": False,
        "html_use_index": False,
        "html_permalinks": False,
        "html_context": {
            "_": lambda word: translate(word, language) if word in THEME_WORDS else _(word),
            "say": lambda message: translate(message, language),
            "other_edition": f"{other}/" if language == ENGLISH else "../",
            "other_language": (LOCALES[other].replace("_", "-"), LANGUAGES[other]),
        },
        "suppress_warnings": ["config.cache"],  # as the context holds functions
    }


def write_formula(writer: Any, node: nodes.Element) -> None:
    typesetter = vars(writer.document).setdefault("typesetter", Typesetter())

    def typeset(tex: str) -> str:
        html, error = typesetter.typeset(tex, is_display=False)
        if error:
            getLogger(__name__).warning(f"{error} in {tex}", location=node)
        return XML_NAMESPACES.sub("", html)

    tex = node.astext()
    if isinstance(node, nodes.math_block):
        # Only an inline formula can wrap on a phone. Equations side by side wrap as units first.
        equations = [tex] if r"\begin" in tex else tex.split(r"\qquad")
        html = "".join(typeset(rf"\displaystyle {equation}") for equation in equations)
        writer.body.append(f'<div class="displayed">{html}</div>')
    else:  # the joiner keeps a comma or a full stop from starting the next line
        writer.body.append(typeset(tex) + "\N{WORD JOINER}")
    raise nodes.SkipNode


def append_glyphs(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if hasattr(tree, "typesetter"):
        context["body"] += tree.typesetter.render_definitions()


def number_sections(app: Sphinx, tree: nodes.document) -> None:
    """Give each section an id that is the same in both editions, unlike the id from its title."""
    for index, section in enumerate(tree.findall(nodes.section)):
        section["ids"].append(f"section-{index}")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("svg", (write_formula, None), (write_formula, None))
    app.connect("html-page-context", append_glyphs)
    app.connect("doctree-read", number_sections)
    return {"parallel_read_safe": True}
