"""The `seer` command. Heavy imports wait inside the commands, so that help is instant."""

import gc
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from platformdirs import user_data_path

from seer_core.errors import InputError, SeerError
from seer_core.heap import share_one_heap
from seer_core.offers import BUILT_IN
from seer_core.report import VERDICT_WORDS, Report, check_base_rate
from seer_core.summary import LIMIT, fit_words, percent, reason, signed, tone

if TYPE_CHECKING:
    from seer_core.analyzer import Analyzer
    from seer_core.scoring import Scorer


def command_line(summary: str | None = None) -> typer.Typer:
    # Plain tracebacks: the decorated kind can print local variables, which hold users' posts.
    return typer.Typer(
        help=summary, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


app = command_line(LIMIT)
cases_app = command_line("Import, export and delete decided cases.")
app.add_typer(cases_app, name="cases")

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
Exact = Annotated[
    bool, typer.Option("--exact", envvar="SEER_EXACT", help="Plain fp32, instead of faster int8.")
]
CsvFile = Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")]
WorkspaceFolder = Annotated[
    Path, typer.Option(envvar="SEER_WORKSPACE", help="Where decisions are kept.")
]
DEFAULT_WORKSPACE = user_data_path("seer", appauthor=False)
BaseRate = Annotated[float, typer.Option(help="The share of posts that you expect to be fake.")]


@app.command()
def serve(
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="[default: 7860]")] = None,
    open_browser: Annotated[bool, typer.Option("--open", help="Open the page.")] = False,
    checkpoint: Checkpoint = None,
    captioner: Captioner = BUILT_IN,
    theta: Theta = BUILT_IN,
    exact: Exact = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
) -> None:
    """Serve the page and the web API."""
    share_one_heap()
    with _starting():
        from seer_core.ui.hosting import suit_zero_gpu
        from seer_core.ui.server import launch

    suit_zero_gpu()
    launch(_load(checkpoint, exact), captioner, theta, port, workspace, open_browser).block_thread()


@app.command()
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
    from seer_core.ocr import text_in
    from seer_core.post import Post

    check_base_rate(base_rate)
    post = Post(text, image, comment)
    analyzer = _load(checkpoint, exact).using(captioner, theta)
    report = analyzer.analyze(post).expecting(base_rate)
    explanation = analyzer.explain(post) if explain else None
    written = {"image_text": text_in(image)} if ocr and image else {}
    if as_json:
        extra = {"explanation": explanation.to_dict()} if explanation else {}
        print(json.dumps(report.to_dict() | extra | written, indent=2))
        return
    lines = _describe(report) + [("In image", " ".join(t.split())) for t in written.values()]
    if explanation:
        pulls = ", ".join(
            f"{name} {signed(pull)}" for name, pull in explanation.sources.items() if pull
        )
        lines += [("Why", reason(text, explanation)), ("Pulls", f"{pulls} (+ is toward fake)")]
    for label, value in [*lines, *(("Note", notice) for notice in [*report.notices, LIMIT])]:
        print(f"{label:9}{value}")


@app.command()
def score(
    posts: Annotated[Path, typer.Argument(help="A table with a text or image column.")],
    output: CsvFile,
    workspace: Annotated[Path | None, typer.Option(help="Add seen_before from its cases.")] = None,
    ray: Annotated[
        str | None, typer.Option(help="Score on the Ray cluster at this address.")
    ] = None,
    base_rate: BaseRate = 0.5,
    checkpoint: Checkpoint = None,
    captioner: Captioner = BUILT_IN,
    theta: Theta = BUILT_IN,
    exact: Exact = False,
) -> None:
    """Score every post in a CSV, TSV, JSONL or xlsx table. A stopped run goes on where it was."""
    from seer_core.table import Table

    check_base_rate(base_rate)
    table = Table(posts.absolute(), name=str(posts))
    if output.exists() and output.samefile(posts):
        raise InputError("The output would replace the table it is made from. Choose another name.")
    from seer_core.cases.workspace import Workspace
    from seer_core.checkpoint import fingerprint, locate
    from seer_core.cluster import on_ray
    from seer_core.scoring import score_table

    cases = Workspace(workspace, create=False) if workspace else None
    source = checkpoint and Path(checkpoint).exists() and str(Path(checkpoint).absolute())

    scorer = partial(_scorer, source or checkpoint, exact, captioner, theta, base_rate, bool(cases))
    each = partial(on_ray, ray, scorer) if ray else scorer().each
    settings = (
        fingerprint(locate(checkpoint)),
        table.path,
        workspace,
        base_rate,
        captioner,
        theta,
        exact,
    )
    tally = score_table(table, output, each, repr(settings), cases)
    print(f"Wrote {tally.rows:,} rows to {output}; {tally.errors:,} could not be scored.")


@app.command()
def adapt(
    posts: Annotated[Path, typer.Argument(help="A table with a label column: real or fake.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new checkpoint folder.")],
    checkpoint: Checkpoint = None,
) -> None:
    """Fit the model's head to your own labelled posts."""
    from tqdm.auto import tqdm

    from seer_core.adapting.adapt import adapt, check_enough
    from seer_core.adapting.examples import labelled_posts
    from seer_core.table import Table

    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} is not empty. Choose a new folder for the checkpoint.")
    labelled = labelled_posts(Table(posts))
    check_enough([each.fake for each in labelled], range(len(labelled)))
    track = partial(tqdm, total=len(labelled), unit="post", disable=None)
    outcome = adapt(_load(checkpoint), labelled, output, track)
    _report_left_out(outcome.problems)
    print("\n".join(outcome.lines()))
    if outcome.model:
        print(f"Wrote the checkpoint to {output}. Use it with --checkpoint.")


@app.command()
def space(
    name: Annotated[str, typer.Argument(help="The Space, as OWNER/NAME.")],
    hardware: Annotated[
        str, typer.Option(help="Of a new Space: zero-a10g or cpu-basic.")
    ] = "zero-a10g",
    public: Annotated[bool, typer.Option("--public", help="Make a new Space public.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the files.")] = False,
) -> None:
    """Upload the app, with its weights, to a Hugging Face Space."""
    from seer_core.space import space_files, upload

    for file, path in space_files().items():
        print(f"{path.stat().st_size / 1000:9,.0f} kB  {file}")
    print("Nothing was uploaded." if dry_run else f"Uploaded to {upload(name, hardware, public)}")


@cases_app.command("import")
def import_cases(
    posts: Annotated[Path, typer.Argument(help="A table with a label column: real or fake.")],
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
    checkpoint: Checkpoint = None,
) -> None:
    """Load earlier decisions."""
    from seer_core.cases import exchange
    from seer_core.cases.workspace import Workspace
    from seer_core.table import Table

    table = Table(posts)
    table.require("label")
    found = exchange.import_cases(_load(checkpoint), table, Workspace(workspace))
    _report_left_out(found.problems)
    print(
        f"Imported {found.cases:,} cases into {workspace}; {found.undecided:,} rows had no "
        f"decision and {len(found.problems):,} could not be read."
    )
    if found.problems and not found.cases:
        raise typer.Exit(2)


@cases_app.command("export")
def export_cases(output: CsvFile, workspace: WorkspaceFolder = DEFAULT_WORKSPACE) -> None:
    """Write every case to a table, with the pictures in a folder beside it."""
    from seer_core.cases import exchange
    from seer_core.cases.workspace import Workspace

    count = exchange.export_cases(Workspace(workspace, create=False), output)
    print(f"Wrote {count:,} cases to {output}.")


@cases_app.command("delete")
def delete_cases(
    ids: Annotated[list[str] | None, typer.Argument(help="The cases' ids.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete every case.")] = False,
    workspace: WorkspaceFolder = DEFAULT_WORKSPACE,
) -> None:
    """Delete cases for good."""
    from seer_core.cases.workspace import Workspace

    if bool(ids) == everything:
        raise InputError("Name the cases to delete, or give --all.")
    print(f"Deleted {Workspace(workspace, create=False).delete(ids or None):,} cases.")


def _scorer(
    checkpoint: str | None, exact: bool, captioner: str, theta: str, base_rate: float, signs: bool
) -> "Scorer":
    from seer_core.scoring import Scorer

    return Scorer(_load(checkpoint, exact).using(captioner, theta), base_rate, signs)


def _report_left_out(problems: list[str]) -> None:
    for problem in problems:
        print(f"Left out. {problem}", file=sys.stderr)


def _load(checkpoint: str | None, exact: bool = False) -> "Analyzer":
    with _starting():
        from seer_core.analyzer import Analyzer

        return Analyzer.load(checkpoint, exact)


@contextmanager
def _starting() -> Iterator[None]:
    """Imports make a million objects that never die. Searching them for garbage takes seconds."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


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
