"""One post's full report, as both the Check and the Queue tab show it."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

from seer_core.analyzer import Analyzer
from seer_core.errors import InputError, SeerError
from seer_core.evidence.signature import signature_of
from seer_core.inputs.ocr import text_in
from seer_core.inputs.post import Post
from seer_core.ui.parts import (
    CARDS,
    QUIET,
    Card,
    Updates,
    clickable,
    on_download,
    shown_as_error,
)
from seer_core.ui.pictures import small_jpeg
from seer_core.ui.result import figures, history, panels
from seer_core.ui.result.prior import PriorCard
from seer_core.ui.result.share import case_files
from seer_core.ui.result.shown import Drawn, Shown
from seer_core.ui.result.what_if import WhatIf
from seer_core.ui.serving.visitors import Visitors


class Screen:
    """One visitor's view. Work that ends after another post was opened is dropped."""

    shown: Shown | None = None
    turn = 0

    def next_turn(self) -> int:
        self.shown, self.turn = None, self.turn + 1
        return self.turn


class ResultView:
    def __init__(
        self,
        prefix: str,
        analyzer: Analyzer,
        visitors: Visitors,
        base_rate: gr.Slider,
        opening: str = "",
    ) -> None:
        self.visitors, self.offers_text = visitors, not prefix
        self.screen = gr.State(Screen())
        self.verdict = gr.HTML(opening, elem_id=f"{prefix}verdict")
        with gr.Column(visible=False, elem_classes="panels") as self.details:
            with gr.Row(elem_classes="tools") as self.tools:
                self.what_if = clickable(elem_id=f"{prefix}what-if")
                self.share = gr.Button(
                    "Download report", size="sm", scale=0, elem_id=f"{prefix}share"
                )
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
        self.inputs: list[Any] = [self.screen, base_rate, *self.prior.sliders]
        self.outputs = [self.verdict, self.details, self.what_if, self.seen_before, self.image_text]
        self.outputs += [part for card in self.cards.values() for part in card.parts]
        self._connect()

    def _connect(self) -> None:
        words = self.cards["words"].html
        # Changes that arrive during a redraw can be lost, so letting go draws once more.
        modes: dict[str, Any] = {"change": "always_last", "release": "multiple"}
        for event, mode in modes.items():
            gr.on(
                [getattr(slider, event) for slider in self.inputs[1:]],
                self.reconsider,
                self.inputs,
                [self.verdict, self.what_if, *self.prior.parts],
                trigger_mode=mode,
                **QUIET,
            )
        gr.on(
            [words.click, self.what_if.click],
            self.try_without,
            self.screen,
            [words, self.what_if],
            trigger_mode="multiple",
            **QUIET,
        )
        self.seen_before.click(self.forget, self.screen, self.seen_before, **QUIET)
        on_download(self.share, self.files, [self.screen])

    def follow(self, event: Any) -> None:
        """The image's text is read after `event`, in a queue of its own, so no verdict waits."""
        event.then(self.read_image, self.screen, self.image_text, concurrency_id="ocr", **QUIET)

    def clear(self, screen: Screen, html: str = "") -> Updates:
        screen.next_turn()
        return {self.verdict: html, self.details: gr.update(visible=False)}

    def present(
        self,
        analyzer: Analyzer,
        post: Post,
        request: gr.Request,
        screen: Screen,
        percent: float,
        *prior: float,
    ) -> Iterator[Updates]:
        """Each panel as soon as it is final. The verdict reads the caption, and so waits for it."""
        turn = screen.next_turn()
        try:
            if analyzer.awaits_caption(post):
                early = self._before_caption(analyzer, post, request)
                yield early if screen.turn == turn else gr.skip()
            report, seen = analyzer.analyze(post).expecting(percent / 100), analyzer.inspect(post)
        except SeerError as error:
            yield (
                self.clear(screen, panels.problem(str(error))) if screen.turn == turn else gr.skip()
            )
            return
        if screen.turn != turn:
            yield gr.skip()
            return
        picture = small_jpeg(seen.image.image, 800) if seen.image else None
        screen.shown = shown = Shown(analyzer, post, report, picture)
        yield {self.verdict: shown.verdict()}
        with shown_as_error():
            shown.matches = self.visitors.workspace(request).look_up(signature_of(seen))
        if screen.shown is shown:
            yield self._draw(shown.evidence() | shown.attributions()) | {
                self.details: gr.update(visible=True),
                self.seen_before: history.seen_before(shown.matches),
                self.image_text: "",
                self.what_if: shown.what_if.panel(post, shown.report),
                **self.prior.draw(shown.report, *prior),
            }
        if screen.shown is shown:
            shown.explanation = analyzer.explain(post)
        if screen.shown is shown:
            yield self._draw(shown.attributions()) | {self.verdict: shown.verdict()}

    def _before_caption(self, analyzer: Analyzer, post: Post, request: gr.Request) -> Updates:
        """What no caption can change: earlier cases and θ."""
        quick = analyzer.without_caption()
        report, signature = quick.analyze(post), signature_of(quick.inspect(post))
        drawn: Drawn = dict.fromkeys(CARDS, (panels.working(""), None))
        drawn["words"] = panels.words(post.text or ""), None
        drawn["fit"] = panels.fit(report, True), figures.fit(report, analyzer.model.fitted.theta)
        return self._draw(drawn) | {
            self.verdict: panels.awaiting_verdict(),
            self.details: gr.update(visible=True),
            self.seen_before: history.seen_before(
                self.visitors.workspace(request).look_up(signature)
            ),
            self.image_text: "",
            self.what_if: "",
        }

    def _draw(self, drawn: Drawn) -> Updates:
        return {
            k: v for name, card in drawn.items() for k, v in self.cards[name].show(*card).items()
        }

    def reconsider(self, screen: Screen, percent: float, *prior: float) -> Updates:
        if (shown := screen.shown) is None:
            return gr.skip()
        shown.report = shown.report.expecting(percent / 100)
        return self.prior.draw(shown.report, *prior) | {
            self.verdict: shown.verdict(),
            self.what_if: shown.what_if.panel(shown.post, shown.report),
        }

    def try_without(self, screen: Screen, event: gr.EventData) -> Any:
        if (shown := screen.shown) is None:
            return gr.skip()
        what_if = shown.what_if
        if event.action == "word":
            what_if.spans ^= {(int(event.start), int(event.end))}
        elif event.action == "part":
            what_if.parts ^= {event.part}
        if event.action == "reset" or not (what_if.spans or what_if.parts):
            shown.what_if = WhatIf()
        else:
            try:
                what_if.report = shown.analyzer.analyze(what_if.applied_to(shown.post))
            except InputError as error:
                what_if.report = error
        return shown.words(), shown.what_if.panel(shown.post, shown.report)

    def forget(self, screen: Screen, event: gr.EventData, request: gr.Request) -> Any:
        if (shown := screen.shown) is None:
            return gr.skip()
        with shown_as_error():
            self.visitors.workspace(request).forget(str(event.key))
        shown.matches = [match for match in shown.matches if match.case.key != event.key]
        return history.seen_before(shown.matches)

    def read_image(self, screen: Screen) -> Any:
        if (shown := screen.shown) is None or shown.post.image is None:
            return gr.skip()
        with shown_as_error():
            shown.image_text = text_in(shown.post.image)
        own = (shown.post.text or "").strip()
        offer = self.offers_text and own != shown.image_text
        html = history.image_text(shown.image_text, offer, alone=not own)
        return html if screen.shown is shown else gr.skip()

    def files(self, screen: Screen) -> dict[str, str]:
        with shown_as_error():
            return case_files(screen.shown) if screen.shown else {}
