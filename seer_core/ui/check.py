"""The Check page: inputs on the left, the result on the right."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import gradio as gr
from plotly.graph_objects import Figure

from seer_core.analyzer import Analyzer
from seer_core.errors import DownloadError, InputError, SeerError
from seer_core.offers import BUILT_IN, CAPTIONERS, THETA_MODELS, Offer
from seer_core.post import Post, comment_lines, load_picture
from seer_core.report import Explanation, Report
from seer_core.summary import reason
from seer_core.ui import figures, panels
from seer_core.ui.examples import EXAMPLES
from seer_core.ui.parts import ANALYSIS, QUIET, Card, Updates, uploaded_path
from seer_core.ui.prior import PriorCard


class CheckPage:
    def __init__(self, analyzer: Analyzer, captioner: str, theta: str) -> None:
        self.analyzer = analyzer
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
            self.captioner = _switch("Caption written by", CAPTIONERS, self.default_captioner)
            self.theta = _switch("θ measured by", THETA_MODELS, self.default_theta)
        self.model_status = gr.HTML(panels.problem(problem), elem_id="model-status")

    def _add_results(self) -> None:
        self.shown = gr.State()
        self.verdict = gr.HTML(panels.WELCOME, elem_id="verdict")
        # Unseen, but it has the browser load Plotly while the visitor is still typing.
        gr.Plot(Figure(layout={"template": "none"}), elem_id="plotly-loader")
        with gr.Column(visible=False, elem_id="panels") as self.details:
            with gr.Row(equal_height=True):
                self.words, self.heat = Card("words"), Card("heat")
            with gr.Row(equal_height=True):
                self.fit, self.sources = Card("fit"), Card("sources")
            with gr.Row(equal_height=True):
                self.emotion = Card("emotion")
                self.prior = PriorCard("prior", self.analyzer.model.config)

    def _connect(self) -> None:
        post = [self.text, self.image, self.comments]
        cards = (self.words, self.heat, self.fit, self.sources, self.emotion, self.prior)
        results = [
            self.shown,
            self.verdict,
            self.details,
            *(x for card in cards for x in card.parts),
        ]
        beliefs = [self.base_rate, *self.prior.sliders]

        filled = [
            button.click(lambda e=example: (e.text, e.image, e.comments), None, post, **QUIET).then
            for button, example in zip(self.example_buttons, EXAMPLES, strict=True)
        ]
        triggers: list[Any] = [self.check_button.click, self.text.submit, *filled]
        for trigger in triggers:
            trigger(
                self.check,
                [*post, self.captioner, self.theta, *beliefs],
                results,
                api_visibility="private",
                show_progress="minimal",
                show_progress_on=self.verdict,
                **ANALYSIS,
            )
        self.clear_button.click(
            lambda: ("", None, "", None, panels.WELCOME, gr.update(visible=False)),
            outputs=[*post, self.shown, self.verdict, self.details],
            **QUIET,
            **ANALYSIS,
        )
        gr.on(
            [slider.change for slider in beliefs],
            self.reconsider,
            [self.shown, *beliefs],
            [self.verdict, *self.prior.parts],
            trigger_mode="always_last",
            **QUIET,
        )
        for setting, switch in (("captioner", self.captioner), ("theta", self.theta)):
            switch.input(
                partial(self.switch, setting), switch, [switch, self.model_status], **QUIET
            )
        gr.Button(visible=False).click(
            self.analyze, post, gr.JSON(visible=False), api_name="analyze", **ANALYSIS
        )

    def _available(self, setting: str, choice: str) -> tuple[str, str]:
        """`choice` once its model is loaded, or else the built-in model and the reason."""
        try:
            self.analyzer.using(**{setting: choice})
        except DownloadError as error:
            return BUILT_IN, f"{error} SEER carries on with its built-in model."
        return choice, ""

    def switch(self, setting: str, choice: str) -> Iterator[tuple[Any, str]]:
        yield gr.skip(), panels.note("Loading the model. Its first download can take minutes.")
        usable, problem = self._available(setting, choice)
        yield usable, panels.problem(problem) or panels.note("Ready for the next check.")

    def analyze(
        self, text: str = "", image: str | None = None, comments: str = ""
    ) -> dict[str, Any]:
        """The report on one post. Comments are one a line."""
        analyzer = self.analyzer.using(self.default_captioner, self.default_theta)
        try:
            return analyzer.analyze(Post(text, image, comment_lines(comments))).to_dict()
        except InputError as error:
            raise gr.Error(str(error), print_exception=False) from error

    def check(
        self,
        text: str | None,
        image: str | None,
        comments: str | None,
        captioner: str,
        theta: str,
        *beliefs: float,
    ) -> Iterator[Updates]:
        """The verdict first, then its evidence, then the attributions."""
        try:
            analyzer = self.analyzer.using(captioner, theta)
            post = Post(text, image, comment_lines(comments))
            report = analyzer.analyze(post)
        except SeerError as error:
            yield {
                self.verdict: panels.problem(str(error)),
                self.details: gr.update(visible=False),
                self.shown: None,
            }
            return
        text = text or ""
        yield {self.verdict: panels.verdict(report.expecting(beliefs[0] / 100))}
        yield self._show_report(text, report) | self.reconsider((report, None), *beliefs)
        explanation = analyzer.explain(post)
        shown = report, reason(text, explanation)
        yield self._show_explanation(text, image, report, explanation) | {
            self.shown: shown,
            self.verdict: panels.verdict(report.expecting(beliefs[0] / 100), shown[1]),
        }

    def reconsider(
        self, shown: tuple[Report, str | None] | None, percent: float, *prior: float
    ) -> Updates:
        if shown is None:
            return gr.skip()
        report = shown[0].expecting(percent / 100)
        return {self.verdict: panels.verdict(report, shown[1]), **self.prior.draw(report, *prior)}

    def _show_report(self, text: str, report: Report) -> Updates:
        return {
            self.details: gr.update(visible=True),
            **self.words.show(panels.words(text)),
            **self.heat.show(panels.heat(report, ready=False)),
            **self.sources.show(panels.sources(ready=False)),
            **self.fit.show(
                panels.fit(report), figures.fit(report, self.analyzer.model.fitted.theta)
            ),
            **self.emotion.show(panels.emotion(report), figures.emotion(report)),
        }

    def _show_explanation(
        self, text: str, image: str | None, report: Report, explanation: Explanation
    ) -> Updates:
        grid = explanation.image
        heat_map = figures.heat_map(load_picture(image).image, grid) if image and grid else None
        return {
            **self.words.show(panels.words(text, explanation.words)),
            **self.heat.show(panels.heat(report, ready=True), heat_map),
            **self.sources.show(panels.sources(ready=True), figures.sources(explanation)),
        }


def _switch(label: str, offers: dict[str, Offer], chosen: str) -> gr.Radio:
    titles = {name: f"{offer.title} · {offer.download} download" for name, offer in offers.items()}
    titles = {BUILT_IN: "Built-in", **titles}
    titles.setdefault(chosen, chosen)
    return gr.Radio([(title, name) for name, title in titles.items()], value=chosen, label=label)
