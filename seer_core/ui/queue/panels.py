"""The HTML of the Queue tab."""

from collections.abc import Sequence
from html import escape

from seer_core.desk.review import Item, Standing, decision_on
from seer_core.ui.phrases import percent
from seer_core.ui.queue.desk import PAGE, Desk
from seer_core.ui.result import history
from seer_core.ui.result.panels import VERDICT_MARKS, note, problem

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


def progress(desk: Desk, standing: Standing) -> str:
    review = desk.review
    done, total = len(review.items), len(review.rows)
    if desk.is_scoring:
        bar = f'<progress value="{done}" max="{total}" aria-label="Scoring"></progress>'
        return f'<div class="progress">{bar}{note(f"Scored {done:,} of {total:,}.")}</div>'
    stopped = "Stopped" if desk.scoring_problem else "Cancelled"
    state = f"Scored {total:,} posts" if done == total else f"{stopped} after {done:,} of {total:,}"
    decided = sum(item.key in standing for item in review.rows)
    kept = "" if review.workspace.folder else " Decisions are forgotten when you leave this page."
    notes = "".join(map(note, [f"{state}; {decided:,} decided.{kept}", *review.notices()]))
    return f'{problem(desk.scoring_problem)}<div class="progress" role="status">{notes}</div>'


def post_list(desk: Desk, items: Sequence[Item], standing: Standing, blur: bool) -> str:
    if not items:
        return note("No posts here.")
    page = desk.page
    rows = "".join(
        _row(
            item,
            item is desk.current,
            desk.thumbnails.get(item.number),
            decision_on(item, standing),
        )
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


def _row(item: Item, current: bool, thumbnail: str | None, decision: str) -> str:
    picture = f'<img alt="" src="{thumbnail}">' if thumbnail else ""
    verdict = item.cells.get("verdict", "")
    risk = f"{VERDICT_MARKS[verdict]} {percent(item.risk)}" if verdict else "error"
    status = DECISIONS.get(decision) or ("seen before" if item.cells.get("seen_before") else "")
    label = item.text[:160].strip() or item.cells.get("caption") or item.cells.get("error", "")
    return (
        f'<button class="post-row" data-action="open" data-number="{item.number}" '
        f'aria-current="{str(current).lower()}"><span class="thumb">{picture}</span>'
        f'<bdi>{escape(label)}</bdi><span class="risk"><b class="{verdict}">{risk}</b>'
        f"<small>{status}</small></span></button>"
    )


def current_post(desk: Desk, standing: Standing, blur: bool) -> str:
    item, moderator = desk.current, desk.review.moderator
    if item is None:
        return note(desk.message or "Select a post from the list, or press J.")
    picture = ""
    if desk.picture:
        picture = f'<span class="thumb"><img alt="The post\'s image" src="{desk.picture}"></span>'
    title = f"Post {item.id[:40]}" if item.id else f"Row {item.number + 1}"
    if decision := decision_on(item, standing):
        title += f", {DECISIONS[decision]}"
    if item.key in standing:
        title += history.whose(standing[item.key], moderator)
    asked = history.conflict(*desk.conflict, moderator, keys=True) if desk.conflict else ""
    return (
        f'{asked}{problem(desk.message)}<section class="card current {"blurring" * blur}">'
        f'{picture}<div>{note(title)}<p class="post" dir="auto" tabindex="0">'
        f"{escape(item.text[:5000])}</p>{problem(item.cells.get('error', ''))}</div></section>"
    )
