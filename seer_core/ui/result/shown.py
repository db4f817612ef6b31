"""Everything that is known so far about the post on screen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image
from plotly.graph_objects import Figure

from seer_core.analyzer import Analyzer
from seer_core.desk.workspace import Match, Workspace
from seer_core.evidence.findings import Findings
from seer_core.inputs.ocr import text_in
from seer_core.inputs.post import Post
from seer_core.report import Explanation, Report
from seer_core.ui.parts import CARDS
from seer_core.ui.phrases import reason
from seer_core.ui.result import evidence, figures, panels
from seer_core.ui.result.what_if import WhatIf

Drawn = dict[str, tuple[str, Figure | None]]


@dataclass(eq=False)
class Shown:
    analyzer: Analyzer
    post: Post
    report: Report  # at even odds; the page's share is applied as it is drawn
    picture: bytes | None  # a JPEG, since every open page holds one
    matches: list[Match]
    findings: Findings
    captioning: bool  # if so, only what no caption can change is shown: earlier cases and θ
    explanation: Explanation | None = None
    gone: set[str] = field(default_factory=set)  # keys of matches that no longer stand
    image_text: str = ""
    image_problem: str = ""
    what_if: WhatIf = field(default_factory=WhatIf)
    _kept: dict[str, tuple[object, Drawn]] = field(default_factory=dict)

    def read_image(self) -> None:
        assert self.post.image is not None
        self.image_text = text_in(self.post.image)

    def fail_to_read(self, problem: str) -> None:
        self.image_problem = problem

    def follow(self, workspace: Workspace) -> None:
        """Anyone may have changed or deleted the earlier cases since they were found."""
        standing = workspace.standing(match.case.key for match in self.matches)
        self.gone = {match.case.key for match in self.matches} - standing.keys()
        for place, match in enumerate(self.matches):
            if event := standing.get(match.case.key):
                case = match.case._replace(decision=event.action, date=event.date)
                self.matches[place] = match._replace(case=case)

    def standing_matches(self) -> list[Match]:
        return [match for match in self.matches if match.case.key not in self.gone]

    def verdict(self, report: Report) -> str:
        """Below the evidence, which needs no caption."""
        why = reason(self.explanation, report.signals) if self.explanation else None
        verdict = panels.awaiting_verdict() if self.captioning else panels.verdict(report, why)
        return evidence.findings(self.findings) + verdict + evidence.further(self.post)

    def cards(self, report: Report, beliefs: object, prior: Callable[[], Drawn]) -> Drawn:
        """`prior` draws that card under `beliefs`."""
        if self.captioning:
            drawn = self._keep("early", None, self._before_caption)
        else:
            explanation = self.explanation
            drawn = (
                self._keep("evidence", report, lambda: self._evidence(report))
                | self._keep("prior", (report, beliefs), prior)
                | self._keep("attributions", explanation, lambda: self._attributions(explanation))
            )
        return drawn | {"words": (self._words(), None)}

    def _keep(self, name: str, basis: object, draw: Callable[[], Drawn]) -> Drawn:
        """Figures are slow to make, so they are made again only when their basis changes."""
        if name not in self._kept or self._kept[name][0] != basis:
            self._kept[name] = basis, draw()
        return self._kept[name][1]

    def _before_caption(self) -> Drawn:
        figure = figures.fit(self.report, self.analyzer.model.fitted.theta)
        waiting: Drawn = dict.fromkeys(CARDS, (panels.working(""), None))
        return waiting | {"fit": (panels.fit(self.report, True), figure)}

    def _words(self) -> str:
        scores = self.explanation.words if self.explanation else ()
        return panels.words(self.post.text or "", scores, self.what_if.spans)

    def _evidence(self, report: Report) -> Drawn:
        return {
            "fit": (panels.fit(report), figures.fit(report, self.analyzer.model.fitted.theta)),
            "emotion": (panels.emotion(report), figures.emotion(report)),
        }

    def _attributions(self, explanation: Explanation | None) -> Drawn:
        ready = explanation is not None
        grid = explanation and explanation.image
        heat = (
            figures.heat_map(Image.open(BytesIO(self.picture)), grid)
            if self.picture and grid
            else None
        )
        return {
            "heat": (panels.heat(self.report, ready), heat),
            "sources": (
                panels.sources(ready),
                figures.sources(explanation) if explanation else None,
            ),
        }
