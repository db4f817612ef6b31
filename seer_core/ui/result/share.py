"""One case as a file that opens anywhere and asks nothing of the network."""

import json
from datetime import datetime, timezone
from html import escape

import plotly.io
from plotly.offline import get_plotlyjs

from seer_core.pipeline import checkpoint
from seer_core.report import Report
from seer_core.ui.parts import ASSETS, CARDS
from seer_core.ui.phrases import LIMIT
from seer_core.ui.pictures import jpeg_url
from seer_core.ui.result import history, panels
from seer_core.ui.result.shown import Drawn, Shown

POLICY = (
    "default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)
LIMITS = (
    f"{LIMIT} It learned from public sets of older posts and from model-written ones, and is "
    "often wrong on posts unlike them. A verdict is no evidence that a claim is true or false."
)


def case_files(shown: Shown, report: Report, drawn: Drawn) -> dict[str, str]:
    """The HTML report and its JSON, by file name. `report` and `drawn` are as on the page."""
    assert shown.explanation is not None
    now, post = datetime.now(timezone.utc), shown.post
    version = (
        f"{shown.analyzer.model.config.preset} {checkpoint.fingerprint(shown.analyzer.folder)}"
    )
    data = {
        "post": {"text": post.text or "", "comments": post.comments},
        **report.to_dict(),
        **shown.findings.to_dict(),
        "explanation": shown.explanation.to_dict(),
        "image_text": shown.image_text,
        "seen_before": [
            {"id": c.id, "decision": c.decision, "date": c.date, "text": c.text}
            for c, *_ in shown.standing_matches()
        ],
        "model": version,
        "checked": now.isoformat(timespec="seconds"),
        "limits": LIMITS,
    }
    name = f"seer-{now:%Y%m%d-%H%M%S}"
    footer = f"Model {version}. Checked {now:%Y-%m-%d %H:%M} UTC. {LIMITS}"
    page = _page(shown, report, drawn, footer)
    return {f"{name}.html": page, f"{name}.json": json.dumps(data, indent=2)}


def _page(shown: Shown, report: Report, drawn: Drawn, footer: str) -> str:
    scores, cards = shown.explanation.words if shown.explanation else (), []
    drawn = drawn | {"words": (panels.words(shown.post.text or "", scores), None)}
    for html, figure in (drawn[name] for name in CARDS):
        plot = (
            plotly.io.to_html(figure, {"staticPlot": True}, False, False, full_html=False)
            if figure
            else ""
        )
        cards.append(f'<section class="card">{html}{plot}</section>')
    picture = (
        f'<img alt="The post\'s image" src="{jpeg_url(shown.picture)}">' if shown.picture else ""
    )
    comments = "".join(f'<li dir="auto">{escape(each)}</li>' for each in shown.post.comments or ())
    styles = "".join(
        (ASSETS / f"{name}.css").read_text(encoding="utf-8") for name in ("page", "share")
    )
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>SEER report</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<style>{styles}</style><script>{get_plotlyjs()}</script></head>
<body class="gradio-container"><div id="masthead">{panels.MASTHEAD}</div><main id="desk">
{shown.verdict(report)}
<section class="card original">{picture}<div>{panels.heading("Post")}
<p class="post" dir="auto">{escape(shown.post.text or "")}</p><ul>{comments}</ul></div></section>
{history.seen_before(shown.standing_matches(), deletable=False)}
{history.image_text(shown.image_text)}
<div class="cards">{"".join(cards)}</div>{panels.note(footer)}</main></body></html>"""
