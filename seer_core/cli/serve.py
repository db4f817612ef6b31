"""`seer serve`"""

from typing import Annotated

import typer

from seer_core.cli import loading
from seer_core.cli.options import (
    DEFAULT_WORKSPACE,
    Captioner,
    Checkpoint,
    Exact,
    Theta,
    WorkspaceFolder,
)
from seer_core.runtime.catalogue import BUILT_IN
from seer_core.runtime.memory import share_one_heap


def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="[default: 7860]")] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the page.")] = False,
    checkpoint: Checkpoint = None,
    captioner: Captioner = BUILT_IN,
    theta: Theta = BUILT_IN,
    exact: Exact = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
) -> None:
    """Serve the page and the web API."""
    share_one_heap()
    with loading.starting():
        from seer_core.ui.serving.hosting import suit_zero_gpu
        from seer_core.ui.serving.server import launch

    suit_zero_gpu()
    analyzer = loading.load_analyzer(checkpoint, exact)
    server, _ = launch(analyzer, captioner, theta, port, workspace, open_browser)
    server.block_thread()
