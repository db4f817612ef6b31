"""The HTML of what stands beside a verdict: earlier decisions, and the text in the image."""

from collections.abc import Container, Sequence
from html import escape

from seer_core.desk.history import Event
from seer_core.desk.workspace import Match
from seer_core.inputs.screenshot import post_lines
from seer_core.ui.pictures import jpeg_url
from seer_core.ui.result.panels import heading

LIKENESS = {
    (True, True): "Same image and text",
    (True, False): "Same image, different text",
    (False, True): "Nearly the same text",
}


def seen_before(matches: Sequence[Match], gone: Container[str] = (), deletable: bool = True) -> str:
    """A case that is `gone` keeps its place, so that no other Delete slides under the pointer."""
    if not matches:
        return ""
    items = []
    for case, *likeness in matches:
        picture = f'<img alt="" src="{jpeg_url(case.image)}">' if case.image else ""
        delete = (
            f'<button class="chip" data-action="forget" data-key="{case.key}">Delete case</button>'
        )
        items.append(
            f'<li class="{"gone" if case.key in gone else "match"}">'
            f'<span class="thumb">{picture}</span><div><p>'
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
    lines = found.splitlines()
    post = post_lines(lines)
    marked = "\n".join(
        escape(line) if place in post else f"<s>{escape(line)}</s>"
        for place, line in enumerate(lines)
    )
    aside = "struck lines are not part of the post" if len(post) < len(lines) else ""
    return (
        f'<section class="card image-text">{heading("Text in the image", aside)}'
        f'<p dir="auto" tabindex="0">{marked}</p>{button if offer else ""}</section>'
    )


def whose(standing: Event, moderator: str) -> str:
    return "" if standing.author == moderator else " by someone else"


def conflict(standing: Event, wanted: str, moderator: str, keys: bool = False) -> str:
    yes, no = (" (Y)", " (N)") if keys else ("", "")
    return (
        f'<div class="problem conflict" role="alert"><span>Not saved yet. This post was saved as '
        f"<b>{standing.action}</b>{whose(standing, moderator)} on {escape(standing.date[:10])}."
        f'</span><button class="chip" data-action="overrule">Change to {wanted}{yes}</button>'
        f'<button class="chip" data-action="yield">Keep {standing.action}{no}</button></div>'
    )
