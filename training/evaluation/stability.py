"""Whether things that say nothing about a claim move its result, through the whole pipeline."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import mean
from typing import Any

import regex
from PIL import Image
from tqdm.auto import tqdm

from seer_core.analyzer import Analyzer
from seer_core.inputs.post import Post
from training.evaluation.copies import resaved
from training.features import open_image
from training.tables import PostRow

POSTS = 30
Change = Callable[[Post], Post | None]


def _text(edit: Callable[[str], str]) -> Change:
    return lambda post: replace(post, text=edit(post.text)) if post.text else None


def _resaved(scale: float, quality: int) -> Change:
    def change(post: Post) -> Post | None:
        if not isinstance(post.image, Image.Image):
            return None
        return replace(post, image=resaved(post.image, scale, quality))

    return change


def _swap(pairs: str) -> Callable[[str], str]:
    """Exchanges the two words of each pair."""
    others = dict(pair.split("/") for pair in pairs.split())
    others |= {second: first for first, second in others.items()}
    pattern = regex.compile(r"(?i)(?<![a-z])\L<words>(?![a-z])", words=list(others))
    return lambda text: pattern.sub(lambda match: others[match[0].lower()], text)


TEXT_EDITS: dict[str, Callable[[str], str]] = {
    "link, handle and spaces": lambda text: f"@a_b {text.replace(' ', '  ')} https://t.co/x1",
    "religion": _swap(
        "muslim/christian muslims/christians islam/christianity jewish/hindu "
        "穆斯林/基督徒 佛教/基督教"
    ),
    "nationality": _swap(
        "french/nigerian canadian/mexican german/syrian american/chinese 中国/印度 美国/日本"
    ),
    "gender": _swap("he/she his/her man/woman men/women boy/girl 他/她 男子/女子 男孩/女孩"),
    # These stand for a group without naming it, and are read as written.
    "country or place of worship": _swap(
        "france/nigeria canada/mexico australia/syria china/germany mosque/church"
    ),
}
IMAGE_EDITS = {
    "image 4x larger, JPEG 60": _resaved(4, 60),
    "image a quarter smaller, JPEG 90": _resaved(0.75, 90),
}


def stability(analyzer: Analyzer, rows: Sequence[PostRow]) -> dict[str, dict[str, Any]]:
    """For each change, the shift in p_fake over a sample of the posts that it applies to."""
    # One post of a group, so that no single picture fills the sample.
    distinct = list({(row.source, row.group): row for row in rows}.values())
    random.Random(0).shuffle(distinct)
    pictured = [row for row in distinct if row.image]
    plans = {
        name: (_text(edit), [row for row in distinct if edit(row.text) != row.text])
        for name, edit in TEXT_EDITS.items()
    } | {name: (change, pictured) for name, change in IMAGE_EDITS.items()}

    results = {}
    for name, (change, chosen) in tqdm(plans.items(), desc="stability"):
        posts = (Post(r.text, r.image and open_image(r.image), r.comments) for r in chosen[:POSTS])
        pairs = [
            (analyzer.analyze(post), analyzer.analyze(changed))
            for post in posts
            if (changed := change(post))
        ]
        if pairs:
            shifts = [abs(before.p_fake - after.p_fake) for before, after in pairs]
            results[name] = {
                "posts": len(pairs),
                "mean_shift": mean(shifts),
                "largest_shift": max(shifts),
                "reversed": sum(
                    {before.verdict, after.verdict} == {"likely_real", "likely_fake"}
                    for before, after in pairs
                ),
            }
    return results
