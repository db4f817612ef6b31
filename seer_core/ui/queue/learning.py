"""The button that runs `seer adapt` on the workspace's decisions."""

from datetime import datetime, timezone
from functools import partial

import gradio as gr

from seer_core.analyzer import Analyzer
from seer_core.errors import SeerError
from seer_core.ui.result.panels import note, problem
from seer_core.ui.serving.visitors import Visitors

NOT_KEPT = (
    "This server keeps nothing. Export your decisions, and run `seer adapt` on your own machine."
)


def add_learning(analyzer: Analyzer, visitors: Visitors) -> None:
    with gr.Accordion("Learn from our decisions", open=False, elem_id="learning"):
        outcome = gr.HTML(
            note("Fits the model to every saved case. Each picture takes a second or two."),
            min_height=60,
        )
        button = gr.Button("Learn", size="sm", elem_id="learn")

    def learn(request: gr.Request, progress: gr.Progress = gr.Progress()) -> str:  # noqa: B008
        # scikit-learn takes a second to import, which a start should not wait for.
        from seer_core.desk.adapting.adapt import adapt
        from seer_core.desk.adapting.examples import Labelled

        workspace = visitors.visit(request).workspace
        if workspace.folder is None:
            return problem(NOT_KEPT)
        folder = workspace.folder / "checkpoints" / f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S}"
        try:
            posts = [Labelled(case.post(), case.decision == "fake") for case in workspace.cases()]
            result = adapt(
                analyzer, posts, folder, partial(progress.tqdm, total=len(posts), unit="posts")
            )
        except SeerError as error:
            return problem(str(error))
        use = [f'To use it, start SEER with --checkpoint "{folder}"'] if result.model else []
        return "".join(map(note, [*result.lines(), *use]))

    button.click(learn, None, outcome, api_visibility="private")
