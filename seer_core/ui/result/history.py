"""The HTML of what stands beside a verdict: earlier cases, and the text in the image."""

from collections.abc import Sequence
from html import escape

from seer_core.desk.workspace import Match
from seer_core.ui.pictures import jpeg_url
from seer_core.ui.result.panels import heading

LIKENESS = {
    (True, True): "Same image and text",
    (True, False): "Same image, different text",
    (False, True): "Nearly the same text",
}


def seen_before(matches: Sequence[Match], deletable: bool = True) -> str:
    if not matches:
        return ""
    items = []
    for case, *likeness in matches:
        picture = f'<img alt="" src="{jpeg_url(case.image)}">' if case.image else ""
        delete = (
            f'<button class="chip" data-action="forget" data-key="{case.key}">Delete case</button>'
        )
        items.append(
            f'<li class="match"><span class="thumb">{picture}</span><div><p>'
            f'<b class="{case.decision}">Decided {case.decision}</b> '
            f"<small>{escape(case.date[:10])} · {LIKENESS[tuple(likeness)]} · "  # type: ignore[index]
            f'case {escape(case.id[:40])}</small></p><p dir="auto">{escape(case.text[:280])}</p>'
            f"</div>{delete if deletable else ''}</li>"
        )
    title = heading("Seen before", "earlier decisions; they do not change the verdict")
    return f'<section class="card seen-before">{title}<ul>{"".join(items)}</ul></section>'


def image_text(found: str, offer: bool = False, alone: bool = False) -> str:
    """`alone` is for a screenshot that came with no text of its own."""
    if not found:
        return ""
    label = "This image has text. Check that as the post" if alone else "Check this as the post"
    button = f'<button class="chip{" strong" * alone}" data-action="use">{label}</button>'
    return (
        f'<section class="card image-text">{heading("Text in the image")}'
        f'<p dir="auto" tabindex="0">{escape(found)}</p>{button if offer else ""}</section>'
    )
