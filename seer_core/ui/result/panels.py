"""The HTML of each panel. Anything that a user or a model wrote goes through `escape`."""

from collections.abc import Container, Sequence
from html import escape

from seer_core.report import SIGNAL_WORDS, VERDICT_WORDS, Report, WordScore
from seer_core.ui.phrases import LIMIT, fit_words, percent, signed

# A pull of this many log-odds gets the full tint; weaker posts are not stretched to look strong.
FULL_TINT = 0.15
VERDICT_MARKS: dict[str, str] = {"likely_real": "✓", "unclear": "?", "likely_fake": "!"}
KEY = (
    '<span class="key"><mark class="toward-fake">toward fake</mark> '
    '<mark class="toward-real">toward real</mark></span>'
)
UP, DOWN = '<b class="fake">▲</b>', '<b class="real">▼</b>'
HEAT_KEY = f"{UP} toward fake {DOWN} toward real"

MASTHEAD = f"<header><h1><i></i>SEER</h1><p>{LIMIT}</p></header>"
WELCOME = """
<section class="welcome">
  <h2>Does this post look like the fakes that came before it?</h2>
  <p>Paste its text, its image or both. It gives verdicts in English, Chinese and Spanish.</p>
  <ol>
    <li><b>A verdict</b>Likely real, likely fake, or unclear when there is too little to go on.</li>
    <li><b>The evidence</b>What the image shows, if it is on topic, and the emotion in each.</li>
    <li><b>The reasons</b>The words and the parts of the image that moved the verdict.</li>
  </ol>
</section>
"""


def heading(title: str, aside: str = "") -> str:
    return f"<h3>{title}<small>{aside}</small></h3>"


def note(message: str) -> str:
    return f'<p class="note">{escape(message)}</p>'


def working(message: str) -> str:
    return f'<p class="note working">{escape(message)}</p>'


def problem(message: str) -> str:
    return f'<p class="problem" role="alert">{escape(message)}</p>' if message else ""


def verdict(report: Report, reason: str | None = None) -> str:
    edge = f"{1 - report.decisive:.1%}"
    why = (
        working("Working out why…") if reason is None else f'<p class="reason">{escape(reason)}</p>'
    )
    notices = "".join(f'<p class="notice">{escape(notice)}</p>' for notice in report.notices)
    chips = "".join(f"<li>{SIGNAL_WORDS[name]}</li>" for name in report.signals)
    signals = f'<ul class="signals" aria-label="Signals in the text">{chips}</ul>' if chips else ""
    return f"""
<section class="verdict {report.verdict}" role="status">
  <div class="call">
    <span class="badge" aria-hidden="true">{VERDICT_MARKS[report.verdict]}</span>
    <div><h2>{VERDICT_WORDS[report.verdict]}</h2>
    <p><b>{percent(report.p_fake)}</b> chance of fake</p></div>
  </div>
  <div class="scale" style="--edge:{edge};--at:{report.p_fake:.1%}" aria-hidden="true">
    <div class="track"><i></i><i></i><i></i><b></b></div>
    <div class="ticks"><span>real</span><span>unclear</span><span>fake</span></div>
  </div>
  <div class="why">{why}{signals}{notices}</div>
</section>"""


def awaiting_verdict() -> str:
    waiting = working("Describing the image. The verdict follows in a moment…")
    return f'<section class="card awaiting" role="status">{waiting}</section>'


def words(
    text: str, scores: Sequence[WordScore] = (), removed: Container[tuple[int, int]] = ()
) -> str:
    if not text.strip():
        return heading("Words") + note("This post has no text.")
    full = max([FULL_TINT, *(abs(word.score) for word in scores)])
    parts, done = [], 0
    for word in scores:
        strength = abs(word.score) / full
        side = "fake" if word.score > 0 else "real"
        style = f'class="toward-{side}" style="--pull:{strength:.2f}"' if strength >= 0.12 else ""
        written = escape(text[word.start : word.end])
        parts += [
            escape(text[done : word.start]),
            f'<mark {style} title="{signed(word.score)}" role="button" data-action="word" '
            f'data-start="{word.start}" data-end="{word.end}" tabindex="{-bool(done)}" '
            f'aria-pressed="{str((word.start, word.end) in removed).lower()}">{written}</mark>',
        ]
        done = word.end
    body = "".join(parts) + escape(text[done:])
    post = f'<p class="post" dir="auto" tabindex="0">{body}</p>'
    return heading("Words", KEY) + post + _strongest(text, scores)


def _strongest(text: str, scores: Sequence[WordScore]) -> str:
    named = [word for word in scores if any(map(str.isalnum, text[word.start : word.end]))]
    chips = [
        f"<span>{UP if word.score > 0 else DOWN} <bdi>{escape(text[word.start : word.end][:24])}"
        f"</bdi> <small>{signed(word.score)}</small></span>"
        for word in sorted(named, key=lambda word: -abs(word.score))[:3]
        if abs(word.score) >= 0.01
    ]
    return f'<p class="strongest">{"".join(chips)}</p>'


def heat(report: Report, ready: bool) -> str:
    if report.emotion.image is None:
        return heading("Image") + note("This post has no image.")
    return heading("Image", HEAT_KEY) + ("" if ready else working("Working out why…"))


def fit(report: Report, captioning: bool = False) -> str:
    title = "Caption and topic"
    if report.emotion.image is None:
        return heading(title) + note(
            "Add an image to get a caption, and to compare it with the text."
        )
    if report.caption is None:
        caption = working("Writing the caption…") if captioning else note("Captions are off.")
    else:
        credit = note(f"Written by {report.caption_model}. It can be wrong.")
        caption = f"<blockquote>{escape(report.caption)}</blockquote>{credit}"
    if report.theta is None:
        return heading(title) + caption + note("Add text to see whether the image is on its topic.")
    theta = f"θ = {round(report.theta, 2) + 0:.2f}, by {escape(report.theta_model or '')}"
    finding = f'<p class="finding">{fit_words(report)} <small>{theta}</small></p>'
    caveat = "A shared topic verifies nothing: the photo may be of another time or place."
    return (
        heading(title)
        + caption
        + finding
        + (note(caveat) if report.fit and report.fit.close else "")
    )


def sources(ready: bool) -> str:
    return heading("What drove it", "pull in log-odds, by source") + (
        "" if ready else working("Working out why…")
    )


def emotion(report: Report) -> str:
    emotions, details = report.emotion, []
    if image := emotions.image:
        details.append(f"Image valence {image.valence:.0%}, arousal {image.arousal:.0%}.")
    if emotions.gap is not None:
        side = "less" if emotions.gap > 0 else "more"
        details.append(
            f"Readers are {abs(emotions.gap) * 100:.0f} points {side} positive than the post."
        )
    aside = f"overall g<sub>e</sub> = {emotions.overall:.2f}"
    return heading("Emotion", aside) + (note(" ".join(details)) if details else "")


def prior(report: Report) -> str:
    alpha, beta = report.prior.alpha, report.prior.beta
    return heading("From the base rate to the verdict", "Bayesian prior") + note(
        f"In training, real posts were {alpha:.0%} positive (α) and fake ones {beta:.0%} (β), "
        "so tone alone is only a nudge."
    )
