"""The HTML of the Queue tab."""

from collections.abc import Mapping, Sequence
from html import escape

from seer_core.desk.review import Item, Review
from seer_core.inputs.picture import load_picture
from seer_core.ui.phrases import percent
from seer_core.ui.pictures import picture_url
from seer_core.ui.result.panels import VERDICT_MARKS, note, problem

PAGE = 40
DECISIONS = {"real": "saved as real", "fake": "saved as fake", "skip": "skipped"}
WELCOME = """
<section class="welcome">
  <h2>Work through many posts, riskiest first.</h2>
  <p>Upload a table with a text or image column, and its images, loose or zipped.</p>
  <ol>
    <li><b>Review</b>Select a post for its full report, and any earlier case like it.</li>
    <li><b>Decide</b>R for real, F for fake, S to skip, U to undo; J and K move.</li>
    <li><b>Export</b>Your table comes back with the verdicts and your decisions.</li>
  </ol>
</section>
"""


def progress(review: Review) -> str:
    done, total = len(review.items), len(review.rows)
    if done < total and not review.cancelled.is_set():
        bar = f'<progress value="{done}" max="{total}" aria-label="Scoring"></progress>'
        return f'<div class="progress">{bar}{note(f"Scored {done:,} of {total:,}.")}</div>'
    state = f"Scored {total:,} posts" if done == total else f"Cancelled after {done:,} of {total:,}"
    decided = sum(item.decision in ("real", "fake") for item in review.items)
    kept = "" if review.workspace.folder else " Decisions are forgotten when you leave this page."
    notes = [f"{state}; {decided:,} decided.{kept}", *review.upload.table.notices()]
    return f'<div class="progress" role="status">{"".join(map(note, notes))}</div>'


def post_list(
    items: Sequence[Item],
    page: int,
    current: Item | None,
    thumbnails: Mapping[int, str],
    blur: bool,
) -> str:
    if not items:
        return note("No posts here.")
    rows = "".join(
        _row(item, item is current, thumbnails.get(item.number))
        for item in items[page * PAGE :][:PAGE]
    )
    first, last = page * PAGE + 1, min(len(items), (page + 1) * PAGE)
    back, on = (
        f'<button class="chip" data-action="page" data-page="{target}">{label}</button>'
        if shown
        else "<i></i>"
        for label, target, shown in (
            ("Riskier", page - 1, page > 0),
            ("Safer", page + 1, last < len(items)),
        )
    )
    pager = (
        f'<div class="pager">{back}<small>{first:,}-{last:,} of {len(items):,}</small>{on}</div>'
    )
    return f'<div class="{"blurring" * blur}"><div class="post-list">{rows}</div>{pager}</div>'


def _row(item: Item, current: bool, thumbnail: str | None) -> str:
    picture = f'<img alt="" src="{thumbnail}">' if thumbnail else ""
    verdict = item.cells.get("verdict", "")
    risk = f"{VERDICT_MARKS[verdict]} {percent(item.risk)}" if verdict else "error"
    status = DECISIONS.get(item.decision) or (
        "seen before" if item.cells.get("seen_before") else ""
    )
    label = item.text[:160].strip() or item.cells.get("caption") or item.cells.get("error", "")
    return (
        f'<button class="post-row" data-action="open" data-number="{item.number}" '
        f'aria-current="{str(current).lower()}"><span class="thumb">{picture}</span>'
        f'<bdi>{escape(label)}</bdi><span class="risk"><b class="{verdict}">{risk}</b>'
        f"<small>{status}</small></span></button>"
    )


def current_post(item: Item | None, blur: bool) -> str:
    if item is None:
        return note("Select a post from the list.")
    picture = ""
    if item.post and item.post.image:
        url = picture_url(load_picture(item.post.image).image, 480)
        picture = f'<span class="thumb"><img alt="The post\'s image" src="{url}"></span>'
    name = f"Post {item.id[:40]}" if item.id else f"Row {item.number + 1}"
    status = f", {DECISIONS[item.decision]}" if item.decision else ""
    return (
        f'<section class="card current {"blurring" * blur}">{picture}<div>{note(name + status)}'
        f'<p class="post" dir="auto" tabindex="0">{escape(item.text[:5000])}</p>'
        f"{problem(item.cells.get('error', ''))}</div></section>"
    )
