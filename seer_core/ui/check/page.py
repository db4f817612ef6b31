"""The Check page: inputs on the left, the result on the right."""

from typing import Any

import gradio as gr
from gradio.data_classes import ImageData
from plotly.graph_objects import Figure

from seer_core.analyzer import Analyzer
from seer_core.errors import SeerError
from seer_core.inputs.picture import UnchangingFile
from seer_core.inputs.post import Post, comment_lines
from seer_core.inputs.screenshot import post_in
from seer_core.ui.check.examples import EXAMPLES
from seer_core.ui.check.state import CheckState, Typed
from seer_core.ui.check.switches import Switches
from seer_core.ui.live import Action, Turn, redraws, sends
from seer_core.ui.parts import QUIET, Updates, clickable, shown_as_error
from seer_core.ui.result import panels
from seer_core.ui.result.checking import CHECKS_AT_ONCE, Checking
from seer_core.ui.result.view import ResultView
from seer_core.ui.serving.uploads import Uploads
from seer_core.ui.serving.visit import Page, Visit
from seer_core.ui.serving.visitors import Visitors


def _path_of(image: ImageData | None) -> str | None:
    return None if image is None else image.path or ""


def _checking(visit: Visit, page: Page) -> Checking | None:
    return page.check.checking if page.check else None


class CheckPage:
    def __init__(
        self, analyzer: Analyzer, captioner: str, theta: str, visitors: Visitors, uploads: Uploads
    ) -> None:
        self.analyzer, self.visitors, self.uploads = analyzer, visitors, uploads
        with gr.Row(elem_id="check-row"):
            with gr.Column(scale=3, min_width=320, elem_id="inputs"):
                self._add_inputs()
                self.switches = Switches(analyzer, captioner, theta)
            with gr.Column(scale=8, min_width=320, elem_id="results"):
                self._add_results()
        post: list[Any] = [self.text, self.image, self.comments]
        self.draft = [*post, self.base_rate]
        self.controls = [*post, *self.switches.radios, *self.result.controls]
        self.outputs = [*post, self.image_status, self.status]
        self.outputs += [*self.switches.outputs, *self.result.outputs]
        self._connect(post)

    def _add_inputs(self) -> None:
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
        self.image.preprocess = _path_of  # type: ignore[assignment, method-assign]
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

    def _add_results(self) -> None:
        self.result = ResultView(
            "", self.analyzer, self.visitors, self.base_rate, _checking, panels.WELCOME
        )
        with self.result.tools:
            self.decisions = {
                name: gr.Button(f"Save as {name}", size="sm", scale=0, elem_id=f"save-{name}")
                for name in ("real", "fake")
            }
        with self.result.below_tools:
            self.status = clickable(elem_id="check-status")
        # Unseen, but it has the browser load Plotly while the visitor is still typing.
        gr.Plot(Figure(layout={"template": "none"}), elem_id="plotly-loader")

    def _connect(self, post: list[Any]) -> None:
        for button, example in zip(self.example_buttons, EXAMPLES, strict=True):
            filled = button.click(
                lambda e=example: (e.text, e.image, e.comments), None, post, **QUIET
            )
            sends(filled.success, "check", "check")
        sends(self.check_button.click, "check", "check")
        sends(self.text.submit, "check", "check")
        sends(self.clear_button.click, "check", "clear")
        for name, button in self.decisions.items():
            sends(button.click, "check", name)
        redraws(self.image.change)
        changes = [part.change for part in self.draft]
        gr.on(changes, None, self.draft, js="(...values) => seer.keepDraft(values)")
        gr.Button(visible=False).click(
            self.analyze,
            post,
            gr.JSON(visible=False),
            api_name="analyze",
            concurrency_limit=CHECKS_AT_ONCE,
        )

    def default_analyzer(self) -> Analyzer:
        return self.analyzer.using(*self.switches.default)

    def analyze(
        self, request: gr.Request, text: str = "", image: str | None = None, comments: str = ""
    ) -> dict[str, Any]:
        """The report on one post. Comments are one a line."""
        with shown_as_error():
            file = None if image is None else self._uploaded(image, request)
            post = Post(text, file, comment_lines(comments))
            return self.default_analyzer().analyze(post).to_dict()

    def act(self, turn: Turn, action: Action) -> None:
        state, typed, name = self._state(turn), self._typed(turn), action["action"]
        try:
            if name == "check":
                state.check(self._post(turn, typed), typed)
            elif name == "use":
                self._use_image_text(turn, state, typed)
            elif name == "clear":
                state.clear()
                state.fill = {self.text: "", self.image: None, self.comments: ""}
            elif name in self.decisions:
                # The decision is on what the boxes hold now, so the result follows an edit.
                if typed != state.checked:
                    state.check(self._post(turn, typed), typed)
                state.save(name, self.analyzer)
            elif name in ("overrule", "yield"):
                state.settle(overrule=name == "overrule")
            else:
                self.result.act(turn, action)
        except SeerError as error:
            state.clear(str(error))

    def draw(self, turn: Turn) -> Updates:
        state, image = self._state(turn), self._typed(turn).image
        filled, state.fill = state.fill, {}
        state.look_at(image, lambda path: self._image(turn, path))
        opening = panels.problem(state.problem) or panels.WELCOME
        return (
            filled
            | self.switches.draw(state.models)
            | self.result.draw(turn, opening)
            | {self.image_status: state.looking.html, self.status: state.status()}
        )

    def _use_image_text(self, turn: Turn, state: CheckState, typed: Typed) -> None:
        """It goes into the box only if that is empty."""
        if not (state.checking and (shown := state.checking.shown) and shown.image_text):
            return
        text = post_in(shown.image_text)
        post = Post(text, shown.post.image, comment_lines(typed.comments))
        if typed.text.strip():
            state.check(post, typed)
            state.from_image = True
        else:
            state.check(post, typed._replace(text=text))
            state.fill = {self.text: text}

    def _state(self, turn: Turn) -> CheckState:
        state = turn.page.check = turn.page.check or CheckState(turn.visit, self.switches.start())
        state.use(self.switches.follow(state.models, turn))
        return state

    def _typed(self, turn: Turn) -> Typed:
        """As the boxes will be once this turn's earlier actions have reached them."""
        values = turn.values | self._state(turn).fill
        text, comments = (str(values[box] or "") for box in (self.text, self.comments))
        return Typed(text, str((values[self.image] or {}).get("path") or ""), comments)

    def _post(self, turn: Turn, typed: Typed) -> Post:
        image = self._image(turn, typed.image) if typed.image else None
        return Post(typed.text, image, comment_lines(typed.comments))

    def _image(self, turn: Turn, path: str) -> UnchangingFile:
        """One object for as long as the page shows that upload, so that it is hashed once."""
        state, file = self._state(turn), self._uploaded(path, turn.request)
        state.image = state.image if state.image == file else file
        return state.image or file

    def _uploaded(self, path: str, request: gr.Request) -> UnchangingFile:
        return UnchangingFile(str(self.uploads.claim(path, request)))
