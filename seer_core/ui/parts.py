"""What the tabs share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from types import MethodType
from typing import Any

import gradio as gr
from gradio.data_classes import FileData, ImageData
from gradio.utils import get_upload_folder
from plotly.graph_objects import Figure

from seer_core.errors import SeerError

ASSETS = Path(__file__).parent / "assets"
CARDS = ("words", "heat", "fit", "sources", "emotion", "prior")
Updates = dict[Any, Any]
QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
# Two at a time, so that a verdict need not wait for an explanation. More would only share cores.
ANALYSIS: dict[str, Any] = {"concurrency_id": "analysis", "concurrency_limit": 2}


def uploaded_path(upload: ImageData | FileData | None) -> str | None:
    if upload is None:
        return None
    # Gradio checks the path only when a request says that it holds a file.
    path = Path(upload.path or "").resolve()
    if not path.is_relative_to(Path(get_upload_folder()).resolve()):
        raise gr.Error("Send it as an uploaded file.", print_exception=False)
    return str(path)


class Card:
    """A heading and some HTML, above a figure that is hidden when there is nothing to draw."""

    def __init__(self, name: str) -> None:
        with gr.Column(elem_id=f"{name}-card", elem_classes="card", min_width=300) as self.column:
            self.html = clickable()
            self.plot = gr.Plot(show_label=False, container=False, elem_id=f"{name}-figure")
        self.parts = [self.html, self.plot]

    def show(self, html: str, figure: Figure | None = None) -> Updates:
        return {self.html: html, self.plot: gr.update(value=figure, visible=figure is not None)}


def bound(handler: Callable[..., Any], first: Any) -> Callable[..., Any]:
    """Like `partial`, which hides the annotations by which Gradio knows to pass the request."""
    return MethodType(handler, first)


def script(name: str) -> str:
    return (ASSETS / f"{name}.js").read_text(encoding="utf-8")


def clickable(value: str = "", **settings: Any) -> gr.HTML:
    """HTML whose elements with a `data-action` fire its click event, with their data attributes."""
    return gr.HTML(value, js_on_load=script("actions"), **settings)


def on_download(button: gr.Button, make: Callable[..., dict[str, str]], inputs: list[Any]) -> None:
    """`make` gives file names and contents. The browser saves them; the server keeps no copy."""
    files = gr.JSON(visible=False)
    button.click(make, inputs, files, **QUIET).success(None, files, files, js=script("download"))


@contextmanager
def shown_as_error() -> Iterator[None]:
    try:
        yield
    except SeerError as error:
        # Gradio shows the message as HTML.
        raise gr.Error(escape(str(error), quote=False), print_exception=False) from error
