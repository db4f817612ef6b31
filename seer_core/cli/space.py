"""`seer space`"""

from typing import Annotated

import typer


def space(
    name: Annotated[str, typer.Argument(help="The Space, as OWNER/NAME.")],
    hardware: Annotated[
        str, typer.Option(help="Of a new Space: zero-a10g or cpu-basic.")
    ] = "zero-a10g",
    public: Annotated[bool, typer.Option("--public", help="Make a new Space public.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the files.")] = False,
) -> None:
    """Upload the app, with its weights, to a Hugging Face Space."""
    from seer_core.ui.serving.space import space_files, upload

    for file, path in space_files().items():
        print(f"{path.stat().st_size / 1000:9,.0f} kB  {file}")
    print("Nothing was uploaded." if dry_run else f"Uploaded to {upload(name, hardware, public)}")
