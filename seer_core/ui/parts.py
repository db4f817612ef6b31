"""What the tabs share."""

from pathlib import Path
from typing import Any

import gradio as gr
from gradio.data_classes import FileData, ImageData
from gradio.utils import get_upload_folder
from plotly.graph_objects import Figure

Updates = dict[Any, Any]
QUIET: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
# One at a time: a second analysis would only share the same cores.
ANALYSIS: dict[str, Any] = {"concurrency_id": "analysis", "concurrency_limit": 1}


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
            self.html = gr.HTML()
            self.plot = gr.Plot(show_label=False, container=False, elem_id=f"{name}-figure")
        self.parts = [self.html, self.plot]

    def show(self, html: str, figure: Figure | None = None) -> Updates:
        return {self.html: html, self.plot: gr.update(value=figure, visible=figure is not None)}
