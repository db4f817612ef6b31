"""The Check page: inputs on the left, the result on the right."""

import sys
from collections.abc import Iterator
from typing import Any

import gradio as gr
from plotly.graph_objects import Figure

from seer_core.analyzer import Analyzer
from seer_core.desk.workspace import entry_for
from seer_core.errors import DownloadError, InputError, SeerError
from seer_core.inputs.post import Post, comment_lines
from seer_core.runtime.catalogue import (
    BUILT_IN,
    CAPTIONERS,
    NO_CAPTIONER,
    THETA_MODELS,
    Listing,
    title_of,
)
from seer_core.ui.check.examples import EXAMPLES
from seer_core.ui.parts import ANALYSIS, QUIET, Updates, bound, shown_as_error, uploaded_path
from seer_core.ui.result import panels
from seer_core.ui.result.view import ResultView, Screen
from seer_core.ui.serving.visitors import Visitors

OWNER_ONLY = "Only this server's owner can download another model."


class CheckPage:
    def __init__(self, analyzer: Analyzer, captioner: str, theta: str, visitors: Visitors) -> None:
        self.analyzer, self.visitors = analyzer, visitors
        self._opened = {("captioner", BUILT_IN), ("captioner", NO_CAPTIONER), ("theta", BUILT_IN)}
        self.default_captioner, captioner_problem = self._available("captioner", captioner)
        self.default_theta, theta_problem = self._available("theta", theta)
        problem = f"{captioner_problem} {theta_problem}".strip()
        if problem:
            print(problem, file=sys.stderr)

        with gr.Row(elem_id="check-row"):
            with gr.Column(scale=3, min_width=320, elem_id="inputs"):
                self._add_inputs(problem)
            with gr.Column(scale=8, min_width=320, elem_id="results"):
                self._add_results()
        self._connect()

    def _add_inputs(self, problem: str) -> None:
        self.text = gr.Textbox(
            "",
            label="Post",
            placeholder="Paste the post's text",
            lines=4,
            max_lines=7,
            elem_id="text",
        )
        self.image = gr.Image(
            label="Image",
            sources=["upload"],
            type="filepath",
            height=150,
            buttons=[],
            placeholder="Drop an image, click to choose one, or press Ctrl+V",
            elem_id="image",
        )
        # Gradio would decode the file itself, and fail on a bad one before we can say why.
        self.image.preprocess = uploaded_path  # type: ignore[assignment, method-assign]
        self.image_status = gr.HTML(elem_id="image-status")
        self.comments = gr.Textbox(
            "",
            label="Comments (optional)",
            placeholder="One a line",
            lines=2,
            max_lines=4,
            elem_id="comments",
        )
        with gr.Row(elem_id="actions"):
            self.check_button = gr.Button("Check", variant="primary", scale=3, elem_id="check")
            self.clear_button = gr.Button("Clear", scale=1, min_width=80, elem_id="clear")
        gr.HTML(panels.heading("Or try an example"))
        with gr.Row(elem_id="examples"):
            self.example_buttons = [
                gr.Button(e.label, size="sm", scale=0, min_width=0) for e in EXAMPLES
            ]
        self.base_rate = gr.Slider(
            1, 99, 50, step=1, label="Share of fakes that you expect, %", elem_id="base-rate"
        )
        with gr.Group(elem_id="models"):
            own = self.analyzer.model.config.encoders
            captioners = _choices(CAPTIONERS, own.captioner) | {NO_CAPTIONER: "None · fastest"}
            self.captioner = _switch("Caption written by", captioners, self.default_captioner)
            self.theta = _switch(
                "θ measured by", _choices(THETA_MODELS, own.clip), self.default_theta
            )
        self.model_status = gr.HTML(panels.problem(problem), elem_id="model-status")

    def _add_results(self) -> None:
        self.result = ResultView("", self.analyzer, self.visitors, self.base_rate, panels.WELCOME)
        with self.result.tools:
            self.decisions = {
                name: gr.Button(f"Save as {name}", size="sm", scale=0, elem_id=f"save-{name}")
                for name in ("real", "fake")
            }
        # Unseen, but it has the browser load Plotly while the visitor is still typing.
        gr.Plot(Figure(layout={"template": "none"}), elem_id="plotly-loader")

    def _connect(self) -> None:
        post, result = [self.text, self.image, self.comments], self.result
        filled = [
            button.click(lambda e=example: (e.text, e.image, e.comments), None, post, **QUIET).then
            for button, example in zip(self.example_buttons, EXAMPLES, strict=True)
        ]
        from_image = result.image_text.click(
            lambda screen: screen.shown.image_text, result.screen, self.text, **QUIET
        )
        triggers: list[Any] = [
            self.check_button.click,
            self.text.submit,
            from_image.success,
            *filled,
        ]
        for trigger in triggers:
            result.follow(
                trigger(
                    self.check,
                    [*post, self.captioner, self.theta, *result.inputs],
                    result.outputs,
                    api_visibility="private",
                    trigger_mode="multiple",
                    show_progress="minimal",
                    show_progress_on=result.verdict,
                    **ANALYSIS,
                )
            )
        self.image.change(
            self.look,
            [self.image, self.captioner],
            self.image_status,
            trigger_mode="always_last",
            concurrency_id="looking",
            **QUIET,
        )
        self.clear_button.click(self.clear, result.screen, [*post, *result.outputs], **QUIET)
        for name, button in self.decisions.items():
            button.click(bound(self.decide, name), result.screen, **QUIET)
        for setting, switch in (("captioner", self.captioner), ("theta", self.theta)):
            switch.input(bound(self.switch, setting), switch, [switch, self.model_status], **QUIET)
        gr.Button(visible=False).click(
            self.analyze, post, gr.JSON(visible=False), api_name="analyze", **ANALYSIS
        )

    def default_analyzer(self) -> Analyzer:
        return self.analyzer.using(self.default_captioner, self.default_theta)

    def _available(self, setting: str, choice: str) -> tuple[str, str]:
        """`choice` once its model is loaded, or else the built-in model and the reason."""
        try:
            self.analyzer.using(**{setting: choice})
        except DownloadError as error:
            return BUILT_IN, f"{error} SEER carries on with its built-in model."
        self._opened.add((setting, choice))
        return choice, ""

    def _analyzer_for(self, request: gr.Request, captioner: str, theta: str = BUILT_IN) -> Analyzer:
        for setting, choice in (("captioner", captioner), ("theta", theta)):
            if not self._may_use(request, setting, choice):
                raise InputError(OWNER_ONLY)
        return self.analyzer.using(captioner, theta)

    def _may_use(self, request: gr.Request, setting: str, choice: str) -> bool:
        """A model can be 15 GB, so a stranger gets only those that are already open."""
        return (setting, choice) in self._opened or self.visitors.is_trusted(request)

    def switch(self, setting: str, choice: str, request: gr.Request) -> Iterator[tuple[Any, str]]:
        if not self._may_use(request, setting, choice):
            yield BUILT_IN, panels.problem(OWNER_ONLY)
            return
        yield gr.skip(), panels.note("Loading the model. Its first download can take minutes.")
        usable, problem = self._available(setting, choice)
        yield usable, panels.problem(problem) or panels.note("Ready for the next check.")

    def look(self, image: str | None, captioner: str, request: gr.Request) -> Iterator[str]:
        """Starts on an image as soon as it is there, so that Check finds the slow work done."""
        if image is None:
            yield ""
            return
        yield panels.working("Looking at the image…")
        try:
            caption = self._analyzer_for(request, captioner).prepare(image)
        except SeerError as error:
            yield panels.problem(str(error))
        else:
            yield panels.note(caption) if caption else ""

    def analyze(
        self, text: str = "", image: str | None = None, comments: str = ""
    ) -> dict[str, Any]:
        """The report on one post. Comments are one a line."""
        with shown_as_error():
            post = Post(text, image, comment_lines(comments))
            return self.default_analyzer().analyze(post).to_dict()

    def check(
        self,
        request: gr.Request,
        text: str | None,
        image: str | None,
        comments: str | None,
        captioner: str,
        theta: str,
        screen: Screen,
        *beliefs: float,
    ) -> Iterator[Updates]:
        try:
            analyzer = self._analyzer_for(request, captioner, theta)
            post = Post(text, image, comment_lines(comments))
        except SeerError as error:
            yield self.result.clear(screen, panels.problem(str(error)))
            return
        yield from self.result.present(analyzer, post, request, screen, *beliefs)

    def clear(self, screen: Screen) -> Updates:
        emptied = {self.text: "", self.image: None, self.comments: ""}
        return emptied | self.result.clear(screen, panels.WELCOME)

    def decide(self, decision: str, screen: Screen, request: gr.Request) -> None:
        if shown := screen.shown:
            workspace = self.visitors.workspace(request)
            with shown_as_error():
                workspace.save(
                    [entry_for(shown.post, shown.analyzer.inspect(shown.post), decision)]
                )
            kept = "." if workspace.folder else ", until you leave this page."
            gr.Success(f"Saved as {decision}{kept}", duration=3, title="Decision")


def _choices(listed: dict[str, Listing], own: str | None) -> dict[str, str]:
    """Titles by name. The checkpoint's own model is not offered twice."""
    others = {n: f"{m.title} · {m.download} download" for n, m in listed.items() if m.model != own}
    return {BUILT_IN: f"Built-in · {title_of(own)}" if own else "Built-in", **others}


def _switch(label: str, titles: dict[str, str], chosen: str) -> gr.Radio:
    titles.setdefault(chosen, chosen)
    choices = [(title, name) for name, title in titles.items()]
    return gr.Radio(choices, value=chosen, label=label, visible=len(choices) > 1)
