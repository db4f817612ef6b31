"""Which of a table's columns hold the post, its image, its comments, its label and its id."""

import re
from collections.abc import Mapping, Sequence

from seer_core.errors import InputError

# The picture that a platform's export names. Unlike a user's own, it may not have come along.
ATTACHED = "attached_picture"
# Names for each role. Those of an earlier group win; two of one group are ambiguous.
USUAL_NAMES = {
    "text": (
        "text",
        "full_text",
        "tweet tweet_text tweettext content title clean_title headline post post_text body message "
        "selftext 微博正文 微博内容 正文 内容 文本",
        "caption",
    ),
    "image": (
        "image",
        "image_path imagepath image_file image_name img img_path picture photo filename 图片",
        ATTACHED,
    ),
    "comments": ("comments", "comment replies 评论"),
    "label": ("label", "decision"),
    "id": ("id", "post_id tweet_id tweetid id_str item_id 微博id"),
    "group": ("group",),
    "date": ("date",),
}
ROLE_OF = {name: role for role, groups in USUAL_NAMES.items() for name in " ".join(groups).split()}
# A nested key under one of these belongs to someone else's post, or to its author.
OTHERS = re.compile(r"quoted|retweeted|user|author|core|card|entities|reply|replies|comments|media")
COUNT = re.compile(r"[\d\s.,]*[kKmM万]?\+?|true|false", re.IGNORECASE)
Choices = Mapping[str, Sequence[str]]  # column names by role; none leaves that role out
Columns = dict[str, list[int]]


class UnclearColumns(InputError):
    """The user can settle it by choosing among `header`."""

    def __init__(self, problem: str, header: Sequence[str] = ()) -> None:
        super().__init__(problem)
        self.header = header


def plain(name: str) -> str:
    """Without case, spacing, or the keys that it is nested under."""
    path, _, leaf = "_".join(name[:200].lower().replace("-", " ").split()).rpartition(".")
    return "" if OTHERS.search(path) else leaf


def find_columns(
    name: str, header: Sequence[str], sample: Sequence[Sequence[str]], chosen: Choices
) -> Columns:
    """`sample` is the first rows, which tell a count of comments from comments."""
    names = [plain(each) for each in header]
    if "p_fake" in names:
        # SEER scored this table, and its caption is not the post.
        names = ["" if each == "caption" else each for each in names]
    columns = {
        role: [_place(name, header, each) for each in wanted] for role, wanted in chosen.items()
    }
    for place in (place for places in columns.values() for place in places):
        names[place] = ""
    for place, each in enumerate(names):
        cells = [row[place].strip() for row in sample]
        if ROLE_OF.get(each) == "comments" and any(cells) and all(map(COUNT.fullmatch, cells)):
            names[place] = ""
    found = {role: _usual(name, role, header, names) for role in USUAL_NAMES if role not in chosen}
    return {role: places for role, places in (found | columns).items() if places}


def _usual(name: str, role: str, header: Sequence[str], names: Sequence[str]) -> list[int]:
    groups = [[n for n, each in enumerate(names) if each in g.split()] for g in USUAL_NAMES[role]]
    places = next(filter(None, groups), [])
    depth = min((header[place].count(".") for place in places), default=0)
    places = [place for place in places if header[place].count(".") == depth]
    if role == "text" and places and groups[0] and groups[1]:
        # X cuts `text` short where it also has `full_text`.
        return [*groups[1], places[0]]
    if sorted(names[place] for place in places) == ["selftext", "title"]:
        return sorted(places, key=lambda place: names[place] != "title")
    if len(places) < 2 or role in ("id", "date"):
        return places[:1]
    first, second = (header[place].strip() for place in places[:2])
    rivals = (
        f"two columns named {role}"
        if plain(first) == plain(second) == role
        else f"columns {first} and {second}"
    )
    raise UnclearColumns(f"{name} has {rivals}. {advice(role)}", header)


def advice(role: str) -> str:
    return f"Choose the one to read under Columns, or with --column {role}=NAME."


def _place(name: str, header: Sequence[str], wanted: str) -> int:
    for fold in (str.strip, lambda text: text.strip().casefold()):
        if fold(wanted) in (names := [*map(fold, header)]):
            return names.index(fold(wanted))
    raise UnclearColumns(f"{name} has no column named {wanted[:60]}.", header)
