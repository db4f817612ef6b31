"""Everything that is known so far about the post on screen."""

from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image
from plotly.graph_objects import Figure

from seer_core.analyzer import Analyzer
from seer_core.desk.workspace import Match
from seer_core.inputs.post import Post
from seer_core.report import Explanation, Report
from seer_core.ui.phrases import reason
from seer_core.ui.result import figures, panels
from seer_core.ui.result.what_if import WhatIf

Drawn = dict[str, tuple[str, Figure | None]]


@dataclass
class Shown:
    analyzer: Analyzer
    post: Post
    report: Report
    picture: bytes | None  # a JPEG, since every open page holds one
    explanation: Explanation | None = None
    matches: list[Match] = field(default_factory=list)
    image_text: str = ""
    what_if: WhatIf = field(default_factory=WhatIf)

    def verdict(self) -> str:
        why = reason(self.post.text or "", self.explanation) if self.explanation else None
        return panels.verdict(self.report, why)

    def words(self) -> str:
        scores = self.explanation.words if self.explanation else ()
        return panels.words(self.post.text or "", scores, self.what_if.spans)

    def evidence(self) -> Drawn:
        report = self.report
        return {
            "fit": (panels.fit(report), figures.fit(report, self.analyzer.model.fitted.theta)),
            "emotion": (panels.emotion(report), figures.emotion(report)),
            "prior": (panels.prior(report), figures.prior(report)),
        }

    def attributions(self) -> Drawn:
        explanation, ready = self.explanation, self.explanation is not None
        grid = explanation and explanation.image
        heat = (
            figures.heat_map(Image.open(BytesIO(self.picture)), grid)
            if self.picture and grid
            else None
        )
        return {
            "words": (self.words(), None),
            "heat": (panels.heat(self.report, ready), heat),
            "sources": (
                panels.sources(ready),
                figures.sources(explanation) if explanation else None,
            ),
        }
