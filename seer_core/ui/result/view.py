"""One post's full report, as both the Check and the Queue tab show it."""

from collections.abc import Callable, Sequence
from typing import Any

import gradio as gr

from seer_core.analyzer import Analyzer
from seer_core.errors import InputError
from seer_core.inputs.screenshot import post_in
from seer_core.report import Report
from seer_core.ui.live import Action, Turn, redraws, slider_value
from seer_core.ui.parts import CARDS, Card, Updates, clickable, on_download, shown_as_error
from seer_core.ui.result import history, panels
from seer_core.ui.result.checking import Checking, require_image
from seer_core.ui.result.prior import PriorCard, with_prior
from seer_core.ui.result.share import case_files
from seer_core.ui.result.shown import Drawn, Shown
from seer_core.ui.result.what_if import WhatIf
from seer_core.ui.serving.visit import Page, Visit
from seer_core.ui.serving.visitors import Visitors

NO_RESULT = "There is no result to report yet. Wait for the verdict, or check the post again."


class ResultView:
    def __init__(
        self,
        prefix: str,
        analyzer: Analyzer,
        visitors: Visitors,
        base_rate: gr.Slider,
        checking_of: Callable[[Visit, Page], Checking | None],
        opening: str = "",
    ) -> None:
        self.visitors, self.base_rate, self.checking_of = visitors, base_rate, checking_of
        self.offers_text = not prefix
        self.verdict = gr.HTML(opening, elem_id=f"{prefix}verdict")
        with gr.Column(visible=False, elem_classes="panels") as self.details:
            with gr.Row(elem_classes="tools") as self.tools:
                self.what_if = clickable(elem_id=f"{prefix}what-if")
                self.share = gr.Button(
                    "Download report", size="sm", scale=0, elem_id=f"{prefix}share"
                )
            self.below_tools = gr.Column(elem_classes="below-tools")
            self.seen_before = clickable(elem_id=f"{prefix}seen-before")
            self.image_text = clickable(elem_id=f"{prefix}image-text")
            self.cards: dict[str, Card] = {}
            for pair in zip(CARDS[::2], CARDS[1::2], strict=True):
                with gr.Row(equal_height=True):
                    for name in pair:
                        if name == "prior":
                            self.cards[name] = self.prior = PriorCard(
                                prefix + name, analyzer.model.config
                            )
                        else:
                            self.cards[name] = Card(prefix + name)
        self.controls: list[Any] = [base_rate, *self.prior.sliders]
        self.outputs = [self.verdict, self.details, self.what_if, self.seen_before, self.image_text]
        self.outputs += [part for card in self.cards.values() for part in card.parts]
        self.outputs += self.prior.sliders
        redraws(*(event for part in self.controls for event in (part.change, part.release)))
        on_download(self.share, self.files, self.controls)

    def act(self, turn: Turn, action: Action) -> bool:
        """Whether the action was one of the result's."""
        if action["action"] not in ("word", "part", "reset", "forget"):
            return False
        checking = self.checking_of(turn.visit, turn.page)
        # A click on panels that the page has not drawn yet was meant for the previous post.
        if checking and checking.is_open and (shown := checking.shown):
            if action["action"] != "forget":
                _try_without(shown, action)
            elif any(match.case.key == action["key"] for match in shown.matches):
                turn.visit.workspace.forget(action["key"])
        return True

    def draw(self, turn: Turn, opening: str = "") -> Updates:
        checking, closed = self.checking_of(turn.visit, turn.page), gr.update(visible=False)
        if checking is None:
            return {self.verdict: opening, self.details: closed}
        # Other values of λ, α and β are a question about one post, and do not pass to the next.
        reset = {s: s.value for s in self.prior.sliders if not checking.is_open}
        if (shown := checking.shown) is None:
            return reset | {self.verdict: checking.waiting(), self.details: closed}
        report = shown.report.expecting(turn.number(self.base_rate) / 100)
        if checking.is_new and not shown.captioning:
            # The verdict goes ahead, since the browser takes a while over the figures.
            checking.is_new = False
            turn.visit.changed()
            ahead = {self.verdict: shown.verdict(report)}
            return ahead if checking.is_open else ahead | reset | {self.details: closed}
        checking.is_open = True
        shown.follow(turn.visit.workspace)
        beliefs = [reset.get(slider, turn.number(slider)) for slider in self.prior.sliders]
        drawn = reset | {
            self.verdict: shown.verdict(report),
            self.details: gr.update(visible=True),
            self.seen_before: history.seen_before(shown.matches, shown.gone),
            self.image_text: self._image_text(shown),
            self.what_if: "" if shown.captioning else shown.what_if.panel(shown.post, report),
        }
        for name, card in self._cards(shown, report, beliefs).items():
            drawn |= self.cards[name].show(*card)
        return drawn

    def files(self, request: gr.Request, *sent: object) -> dict[str, str]:
        share, *beliefs = map(slider_value, self.controls, sent)
        with shown_as_error():
            visit = self.visitors.visit(request)
            with visit.lock:
                checking = self.checking_of(visit, visit.pages.get(request.session_hash) or Page())
            if not (checking and (shown := checking.shown)) or shown.captioning:
                raise InputError(NO_RESULT)
            shown.explanation = shown.explanation or shown.analyzer.explain(shown.post)
            with visit.lock:
                shown.follow(visit.workspace)
                report = shown.report.expecting(share / 100)
                drawn = self._cards(shown, report, beliefs)
            if beliefs != [slider.value for slider in self.prior.sliders]:
                report = with_prior(report, *beliefs)
            return case_files(shown, report, drawn)

    def _cards(self, shown: Shown, report: Report, beliefs: Sequence[float]) -> Drawn:
        def prior() -> Drawn:
            drawn = self.prior.draw(report, *beliefs)
            return {"prior": (drawn[self.prior.html], drawn[self.prior.plot]["value"])}

        return shown.cards(report, beliefs, prior)

    def _image_text(self, shown: Shown) -> str:
        own = (shown.post.text or "").strip()
        offer = self.offers_text and own != post_in(shown.image_text)
        found = history.image_text(shown.image_text, offer, alone=not own)
        return found or panels.problem(shown.image_problem)


def _try_without(shown: Shown, action: Action) -> None:
    what_if = shown.what_if
    if action["action"] == "word":
        what_if.spans ^= {(int(action["start"]), int(action["end"]))}
    elif action["action"] == "part":
        what_if.parts ^= {action["part"]}
    if action["action"] == "reset" or not (what_if.spans or what_if.parts):
        shown.what_if = WhatIf()
        return
    post = what_if.applied_to(shown.post)
    try:
        require_image(post)
        what_if.report = shown.analyzer.analyze(post)
    except InputError as error:
        what_if.report = "nothing is left to check" if post.image is None else str(error)
