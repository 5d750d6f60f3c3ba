"""The drill's controls in a notebook."""

from collections.abc import Callable
from functools import partial
from html import escape

import ipywidgets as widgets

from helpers.drill.generators import KINDS, generate_problem
from helpers.drill.problem import check_answer
from helpers.language import get_language, say, translate, use_language
from helpers.widgets import display_widget

DRILL_NOTICE = say("The drill needs a running notebook. Start it in JupyterLab.")
STATUS_COLOURS = {"right": "#0072B2", "wrong": "#D55E00"}
NEUTRAL_COLOUR = "#999999"
WRAPPING_ROW = {"flex_flow": "row wrap"}


class DrillPanel:
    """A button for each kind of problem, the current problem, and a field for each step."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.statement, self.feedback, self.working = (widgets.HTMLMath() for _ in range(3))
        self.form = widgets.VBox()
        kind_buttons = [
            self.create_button(kind.title, partial(self.start_problem, name))
            for name, kind in KINDS.items()
        ]
        action_buttons = [
            self.create_button(say("Check"), self.show_feedback, button_style="primary"),
            self.create_button(say("Show the working"), self.show_working),
        ]
        self.actions = widgets.Box(action_buttons, layout=WRAPPING_ROW)
        heading = widgets.HTML(self.render_message(say("New problem:")))
        self.widget = widgets.VBox(
            [
                widgets.Box([heading, *kind_buttons], layout=WRAPPING_ROW),
                self.statement,
                self.form,
                self.feedback,
                self.working,
            ]
        )

    def render_message(self, message: str) -> str:
        return escape(translate(message, self.language))

    def create_button(self, title: str, callback: Callable[[], None], **options: str) -> object:
        button = widgets.Button(description=translate(title, self.language), **options)
        button.on_click(lambda _: callback())
        return button

    def start_problem(self, kind: str) -> None:
        self.problem = generate_problem(kind)
        self.statement.value = f"<p>{self.render_message(self.problem.statement)}</p>"
        self.feedback.value = self.working.value = ""
        self.fields, rows = {}, []
        for step in self.problem.steps:
            placeholder = "" if step.is_result else translate(say("optional"), self.language)
            field = widgets.Textarea(rows=3, placeholder=placeholder, layout={"width": "32em"})
            field.observe(self.clear_feedback, "value")
            label = widgets.HTMLMath(self.render_message(step.label), layout={"width": "10em"})
            self.fields[step.name] = field
            rows.append(widgets.Box([label, field], layout=WRAPPING_ROW))
        self.form.children = [*rows, self.actions]

    def clear_feedback(self, change: object) -> None:
        """The feedback describes the text that was checked, so an edit makes it stale."""
        self.feedback.value = ""

    def show_feedback(self) -> None:
        answer = {name: field.value for name, field in self.fields.items()}
        status, message = check_answer(self.problem, answer)
        style = (
            f"border-left: 5px solid {STATUS_COLOURS.get(status, NEUTRAL_COLOUR)}; padding: .5em"
        )
        self.feedback.value = f'<p style="{style}">{self.render_message(message)}</p>'

    def show_working(self) -> None:
        items = (
            f'<li style="margin: .8em 0">{self.render_message(step.working)}</li>'
            for step in self.problem.steps
        )
        self.working.value = f"<ol>{''.join(items)}</ol>"


def show_drill(language: str | None = None) -> None:
    """Display the drill in a notebook, in `language`: "en", "zh", or by default the kernel's."""
    language = language or get_language()
    with use_language(language):  # which rejects an unknown language
        notice = translate(DRILL_NOTICE, language)
        display_widget(DrillPanel(language).widget, {"text/plain": notice})
