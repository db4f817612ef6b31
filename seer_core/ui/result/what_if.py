"""The verdict on the same post without some words, its image or its comments."""

from dataclasses import dataclass, field, replace
from html import escape

from seer_core.inputs.post import Post, without_words
from seer_core.report import VERDICT_WORDS, Report
from seer_core.ui.phrases import percent


@dataclass
class WhatIf:
    spans: set[tuple[int, int]] = field(default_factory=set)
    parts: set[str] = field(default_factory=set)  # "image", "comments"
    report: Report | str | None = None  # or why there is none

    def applied_to(self, post: Post) -> Post:
        return replace(
            post,
            text=without_words(post.text or "", self.spans),
            image=None if "image" in self.parts else post.image,
            comments=() if "comments" in self.parts else post.comments,
        )

    def panel(self, post: Post, original: Report) -> str:
        buttons = [
            f'<button class="chip" data-action="part" data-part="{part}" '
            f'aria-pressed="{str(part in self.parts).lower()}">no {part}</button>'
            for part in ("image", "comments")
            if getattr(post, part)
        ]
        hint = "<small>Click a word to take it out.</small>" if post.text else ""
        content = "".join(buttons) + (self._answer(original) or hint)
        return f'<div class="what-if"><b>What if</b>{content}</div>'

    def _answer(self, original: Report) -> str:
        if self.report is None:
            return ""
        if isinstance(self.report, str):
            after = self.report
        else:
            after = _call(self.report.expecting(original.base_rate))
        count = len(self.spans)
        words = f"without {count} word{'s' * (count > 1)}: " if count else ""
        return (
            f'<span class="answer" role="status">{words}{_call(original)} → '
            f"<b>{escape(after)}</b></span>"
            '<button class="chip" data-action="reset">reset</button>'
        )


def _call(report: Report) -> str:
    return f"{VERDICT_WORDS[report.verdict]} {percent(report.p_fake)}"
