"""Fakeddit's multimodal samples."""

from collections.abc import Iterator
from pathlib import Path

from tqdm.auto import tqdm

from seer_core.tables.columns import plain
from seer_core.tables.grid import Grid
from training.importers.source import Pictures, SourcePost, locate, meaning, require_columns

FILES = {
    "train": "multimodal_train.tsv",
    "val": "multimodal_validate.tsv",
    "test": "multimodal_test_public.tsv",
}
# Not `title`, whose tags, such as "PsBattle:", name the subreddit and so the label.
COLUMNS = ("id", "clean_title", "image_url", "2_way_label", "6_way_label")
LABELS = {"1": "real", "0": "fake"}
KINDS = {
    "0": "true",
    "1": "satire",
    "2": "false-connection",
    "3": "imposter",
    "4": "manipulated",
    "5": "misleading",
}
# Bounds memory: the file of comments is gigabytes.
MOST_COMMENTS = 20
GONE = {"", "[deleted]", "[removed]"}


def read(source: Path) -> list[SourcePost]:
    # The publisher's download script fills `images`; its archive unpacks to `public_image_set`.
    pictures = Pictures(source / "images", source / "public_image_set")
    files = {split: locate(source, "multimodal_only_samples", FILES[split]) for split in FILES}
    posts = [
        SourcePost(
            id=post,
            text=title,
            image=pictures.first([post]),
            image_names=[link] if link else [],
            label=meaning(file, post, label, LABELS),
            source_label=meaning(file, post, kind, KINDS),
            split=split,
        )
        for split, file in files.items()
        for post, title, link, label, kind in _rows(file, *COLUMNS)
    ]
    if (comments := source / "all_comments.tsv").is_file():
        _add_comments(posts, comments)
    return posts


def _rows(file: Path, *columns: str) -> Iterator[list[str]]:
    table = Grid(file, str(file), columns, f"{file} has no column named {' or '.join(columns)}.")
    names = [*map(plain, table.header)]
    require_columns(file, names, columns)
    places = [names.index(column) for column in columns]
    for row in tqdm(table.rows(), file.name, unit="row", disable=None):
        yield [row[place] for place in places]


def _add_comments(posts: list[SourcePost], file: Path) -> None:
    by_id = {post.id: post for post in posts}
    for submission, body in _rows(file, "submission_id", "body"):
        post = by_id.get(submission)
        if post and len(post.comments) < MOST_COMMENTS and body.strip() not in GONE:
            post.comments.append(body)
