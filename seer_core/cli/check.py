"""`seer check`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from seer_core.cli import loading
from seer_core.cli.options import BaseRate, Captioner, Checkpoint, Exact, Theta
from seer_core.report import SIGNAL_WORDS, VERDICT_WORDS, Report, check_base_rate
from seer_core.runtime.catalogue import BUILT_IN
from seer_core.ui.phrases import LIMIT, fit_words, percent, reason, signed, tone


def check(
    text: Annotated[str, typer.Option(help="The post's text.")] = "",
    image: Annotated[Path | None, typer.Option(help="The post's image.")] = None,
    comment: Annotated[list[str] | None, typer.Option(help="A comment; repeat for more.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add attributions.")] = False,
    ocr: Annotated[bool, typer.Option("--ocr", help="Add the text in the image.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    base_rate: BaseRate = 0.5,
    checkpoint: Checkpoint = None,
    captioner: Captioner = BUILT_IN,
    theta: Theta = BUILT_IN,
    exact: Exact = False,
) -> None:
    """Check one post."""
    from seer_core.evidence.findings import findings_on
    from seer_core.inputs.ocr import text_in
    from seer_core.inputs.post import Post

    check_base_rate(base_rate)
    post = Post(text, image, comment)
    found = findings_on(post)
    analyzer = loading.load_analyzer(checkpoint, exact).using(captioner, theta)
    report = analyzer.analyze(post).expecting(base_rate)
    explanation = analyzer.explain(post) if explain else None
    written = {"image_text": text_in(image)} if ocr and image else {}
    if as_json:
        extra = {"explanation": explanation.to_dict()} if explanation else {}
        print(json.dumps(report.to_dict() | found.to_dict() | extra | written, indent=2))
        return
    lines = [("Picture", said) for said in found.of_picture()]
    lines += [("Link", said) for said in found.of_links()]
    lines += _describe(report) + [("In image", " ".join(t.split())) for t in written.values()]
    if explanation:
        pulls = ", ".join(
            f"{name} {signed(pull)}" for name, pull in explanation.sources.items() if pull
        )
        lines += [
            ("Why", reason(explanation, report.signals)),
            ("Pulls", f"{pulls} (+ is toward fake)"),
        ]
    for label, value in [*lines, *(("Note", notice) for notice in [*report.notices, LIMIT])]:
        print(f"{label:9}{value}")


def _describe(report: Report) -> list[tuple[str, str]]:
    lines = [("Verdict", f"{VERDICT_WORDS[report.verdict]} ({percent(report.p_fake)} fake)")]
    if report.signals:
        lines.append(("Signals", "; ".join(SIGNAL_WORDS[name] for name in report.signals)))
    if report.caption is not None:
        lines.append(("Caption", f"{report.caption} [{report.caption_model}]"))
    if report.theta is not None:
        lines.append(
            ("Topic", f"θ = {report.theta:.2f}. {fit_words(report)} [{report.theta_model}]")
        )
    tones = [f"{name} {tone(emotion.positivity)}" for name, emotion in report.emotion.by_part()]
    prior = f"emotion alone gives {percent(report.p_fake_by_tone)} fake"
    return [*lines, ("Emotion", ", ".join(tones)), ("Prior", prior)]
