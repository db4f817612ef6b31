"""Which posts count as one, and which of them are held out for validation."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from training.importers.source import SourcePost

VAL_SHARE = 0.1


def groups_of(posts: Sequence[SourcePost]) -> list[str]:
    """Posts that share an image or a text, directly or through others, get the same name."""
    joined = DisjointSet(range(len(posts)))
    first: dict[tuple[str, str], int] = {}
    for index, post in enumerate(posts):
        # Links stay in: without them, a bare hashtag chains half of MediaEval into one group.
        marks = [("text", post.text), *(("image", name) for name in post.image_names)]
        for kind, value in marks:
            if value:
                joined.merge(first.setdefault((kind, value), index), index)
    names: dict[int, str] = {}
    return [
        names.setdefault(joined[index], hashlib.sha256(post.id.encode()).hexdigest()[:16])
        for index, post in enumerate(posts)
    ]


def splits_of(posts: Sequence[SourcePost], groups: Sequence[str]) -> list[str]:
    """The published splits, with `val` carved from `train` if there is none."""
    published = [post.split for post in posts]
    if "val" in published:
        return published
    # Choosing on posts that are also in `test` would flatter the test figures.
    tested = {group for group, split in zip(groups, published, strict=True) if split == "test"}
    room = round(VAL_SHARE * published.count("train"))
    held_out = set()
    # Names are hashes, so their order is a fixed shuffle.
    for group, size in sorted(Counter(groups).items()):
        if size <= room and group not in tested:
            held_out.add(group)
            room -= size
    return [
        "val" if group in held_out else split
        for group, split in zip(groups, published, strict=True)
    ]
