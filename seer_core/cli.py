"""The `seer` command. Heavy imports wait inside the commands, so that help is instant."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seer_core.errors import InputError, SeerError
from seer_core.offers import BUILT_IN
from seer_core.report import VERDICT_WORDS, Report, check_base_rate
from seer_core.summary import LIMIT, fit_words, percent, reason, signed, tone

if TYPE_CHECKING:
    from seer_core.analyzer import Analyzer


def command_line(summary: str | None = None) -> typer.Typer:
    # Plain tracebacks: the decorated kind can print local variables, which hold users' posts.
    return typer.Typer(
        help=summary, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


app = command_line(LIMIT)

Checkpoint = Annotated[
    str | None,
    typer.Option(envvar="SEER_CHECKPOINT", help="A folder or hub id, instead of the shipped one."),
]
Captioner = Annotated[
    str,
    typer.Option(
        envvar="SEER_CAPTIONER",
        help="Who writes the caption: built-in, blip (1 GB download), blip2 (15 GB), "
        "or a hub id or folder.",
    ),
]
Theta = Annotated[
    str,
    typer.Option(
        envvar="SEER_THETA",
        help="Whose θ is shown: built-in, clip (600 MB download), or an open_clip id or folder.",
    ),
]
BaseRate = Annotated[float, typer.Option(help="The share of posts that you expect to be fake.")]


@app.command()
def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="[default: 7860]")] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the page.")] = False,
    checkpoint: Checkpoint = None,
    captioner: Captioner = BUILT_IN,
    theta: Theta = BUILT_IN,
) -> None:
    """Serve the page and the web API."""
    # torch's idle threads spin by default. On cores shared with a browser, that makes a verdict
    # several times slower. The setting is read when torch is imported.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    from seer_core.ui.server import launch

    launch(_load(checkpoint), captioner, theta, port, open_browser).block_thread()


@app.command()
def check(
    text: Annotated[str, typer.Option(help="The post's text.")] = "",
    image: Annotated[Path | None, typer.Option(help="The post's image.")] = None,
    comment: Annotated[list[str] | None, typer.Option(help="A comment; repeat for more.")] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add attributions.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    base_rate: BaseRate = 0.5,
    checkpoint: Checkpoint = None,
    captioner: Captioner = BUILT_IN,
    theta: Theta = BUILT_IN,
) -> None:
    """Check one post."""
    from seer_core.post import Post

    check_base_rate(base_rate)
    post = Post(text, image, comment)
    analyzer = _load(checkpoint).using(captioner, theta)
    report = analyzer.analyze(post).expecting(base_rate)
    explanation = analyzer.explain(post) if explain else None
    if as_json:
        extra = {"explanation": explanation.to_dict()} if explanation else {}
        print(json.dumps(report.to_dict() | extra, indent=2))
        return
    lines = _describe(report)
    if explanation:
        pulls = ", ".join(
            f"{name} {signed(pull)}" for name, pull in explanation.sources.items() if pull
        )
        lines += [("Why", reason(text, explanation)), ("Pulls", f"{pulls} (+ is toward fake)")]
    for label, value in [*lines, *(("Note", notice) for notice in [*report.notices, LIMIT])]:
        print(f"{label:9}{value}")


@app.command()
def score(
    posts: Annotated[Path, typer.Argument(help="A CSV table with a text or image column.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")],
    base_rate: BaseRate = 0.5,
    checkpoint: Checkpoint = None,
    captioner: Captioner = BUILT_IN,
    theta: Theta = BUILT_IN,
) -> None:
    """Score every post in a table."""
    from seer_core.scoring import score_table
    from seer_core.table import open_table

    check_base_rate(base_rate)
    table = open_table(posts)
    if output.exists() and output.samefile(posts):
        raise InputError("The output would replace the table it is made from. Choose another name.")
    tally = score_table(_load(checkpoint).using(captioner, theta), table, output, base_rate)
    print(f"Wrote {tally.rows:,} rows to {output}; {tally.errors:,} could not be scored.")


def _load(checkpoint: str | None) -> "Analyzer":
    from seer_core.analyzer import Analyzer

    return Analyzer.load(checkpoint)


def _describe(report: Report) -> list[tuple[str, str]]:
    lines = [("Verdict", f"{VERDICT_WORDS[report.verdict]} ({percent(report.p_fake)} fake)")]
    if report.caption is not None:
        lines.append(("Caption", f"{report.caption} [{report.caption_model}]"))
    if report.theta is not None:
        lines.append(("Fit", f"θ = {report.theta:.2f}. {fit_words(report)} [{report.theta_model}]"))
    tones = [f"{name} {tone(emotion.positivity)}" for name, emotion in report.emotion.by_part()]
    prior = f"emotion alone gives {percent(report.p_fake_by_tone)} fake"
    return [*lines, ("Emotion", ", ".join(tones)), ("Prior", prior)]


def run(command: typer.Typer = app, arguments: list[str] | None = None) -> None:
    """Run a command line, ending an expected failure with one sentence and status 2."""
    # A Windows pipe cannot encode θ or Chinese by default.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        command(arguments)
    except SeerError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
