"""What the tabs share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr
from plotly.graph_objects import Figure

from seer_core.errors import SeerError

ASSETS = Path(__file__).parent / "assets"
CARDS = ("words", "heat", "fit", "sources", "emotion", "prior")
Updates = dict[Any, Any]
QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}


class Card:
    """A heading and some HTML, above a figure that is hidden when there is nothing to draw."""

    def __init__(self, name: str) -> None:
        with gr.Column(elem_id=f"{name}-card", elem_classes="card", min_width=300) as self.column:
            self.html = clickable()
            self.plot = gr.Plot(show_label=False, container=False, elem_id=f"{name}-figure")
        self.parts = [self.html, self.plot]

    def show(self, html: str, figure: Figure | None = None) -> Updates:
        return {self.html: html, self.plot: gr.update(value=figure, visible=figure is not None)}


def script(name: str) -> str:
    return (ASSETS / f"{name}.js").read_text(encoding="utf-8")


def clickable(value: str = "", **settings: Any) -> gr.HTML:
    """HTML whose elements with a `data-action` send it, with their other data attributes."""
    return gr.HTML(value, js_on_load=script("actions"), **settings)


def on_download(button: gr.Button, make: Callable[..., dict[str, str]], inputs: list[Any]) -> None:
    """`make` gives file names and contents. The browser saves them; the server keeps no copy."""
    files = gr.JSON(visible=False)
    made = button.click(make, inputs, files, preprocess=False, **QUIET)
    made.success(None, files, files, js=script("download"))


@contextmanager
def shown_as_error() -> Iterator[None]:
    try:
        yield
    except SeerError as error:
        # Gradio shows the message as HTML.
        raise gr.Error(escape(str(error), quote=False), print_exception=False) from error
