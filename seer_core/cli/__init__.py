"""The `seer` command. Heavy imports wait inside the commands, so that help is instant."""

import sys

import typer

from seer_core.cli import adapt, cases, check, score, serve, space
from seer_core.errors import SeerError
from seer_core.ui.phrases import LIMIT


def command_line(summary: str | None = None) -> typer.Typer:
    # Plain tracebacks: the decorated kind can print local variables, which hold users' posts.
    return typer.Typer(
        help=summary, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False
    )


app = command_line(LIMIT)
for function in (serve.serve, check.check, score.score, adapt.adapt, space.space):
    app.command()(function)
cases_app = command_line("Import, export and delete decided cases.")
cases_app.command("import")(cases.import_cases)
cases_app.command("export")(cases.export_cases)
cases_app.command("delete")(cases.delete_cases)
app.add_typer(cases_app, name="cases")


def run(command: typer.Typer = app, arguments: list[str] | None = None) -> None:
    """Run a command line, ending an expected failure with one sentence and status 2."""
    # A Windows pipe cannot encode θ or Chinese by default.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        command(arguments)
    except SeerError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
