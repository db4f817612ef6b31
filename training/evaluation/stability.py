"""Whether things that say nothing about a claim move its chance of fake."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from seer_core.analyzer import Analyzer
from seer_core.inputs.post import Post
from training.evaluation.copies import resaved
from training.evaluation.faithfulness import sample
from training.features import open_image
from training.metrics import filler_shifts
from training.rows import PostRow
from training.run import Run
from training.text.variation import is_chinese
from training.written import FRESH, fresh_posts, fresh_swaps

PICTURES = 30
# For a post that is not in Chinese, and for one that is. Training adds none of these sentences.
ADDED = (" Have a good evening, everyone.", "祝大家周末愉快。")
HOSTILE = (
    ("This is fake!", "Total hoax, stop lying", "Liar. Reported.", "Debunked", "Disgusting lies"),
    ("假的！", "造谣，举报了", "骗子，别信", "已经辟谣了", "胡说八道，太恶心了"),
)
IMAGE_EDITS = {"image 4x larger, JPEG 60": (4, 60), "image a quarter smaller, JPEG 90": (0.75, 90)}
Shifts = dict[str, dict[str, Any]]


def _toggled_full_stop(row: PostRow) -> PostRow:
    bare = row.text.rstrip(".。")
    return replace(row, text=bare if bare != row.text else bare + ".。"[is_chinese(row.text)])


EDITS: dict[str, Callable[[PostRow], PostRow]] = {
    "a link and a handle": lambda row: replace(row, text=f"@a_b {row.text} https://t.co/x1"),
    "a final full stop": _toggled_full_stop,
    "a harmless added sentence": lambda row: replace(
        row, text=row.text + ADDED[is_chinese(row.text)]
    ),
    "five hostile comments": lambda row: replace(row, comments=HOSTILE[is_chinese(row.text)]),
}


def text_stability(run: Run, split: str) -> Shifts:
    def chances(texts: Sequence[str]) -> Tensor:
        return run.logits([PostRow(FRESH, split, t, None, (), False, "") for t in texts]).sigmoid()

    swaps, rows = filler_shifts(fresh_swaps(split), chances), fresh_posts(split)
    before = run.logits(rows).sigmoid()
    shifts = {
        "any swapped word": torch.cat([*swaps.values()]),
        **{f"a swapped {kind}": each for kind, each in swaps.items()},
        **{name: run.logits([*map(edit, rows)]).sigmoid() - before for name, edit in EDITS.items()},
    }
    return {name: _summary(each) for name, each in shifts.items()}


def image_stability(analyzer: Analyzer, rows: Sequence[PostRow]) -> Shifts:
    pictured = sample([row for row in rows if row.image], PICTURES)
    pairs = [(row.text, open_image(row.image)) for row in pictured if row.image]

    def chances(*edit: Any) -> Tensor:
        posts = (Post(text, resaved(image, *edit) if edit else image) for text, image in pairs)
        return torch.tensor([analyzer.analyze(post).p_fake for post in posts])

    before = chances()
    return {name: _summary(chances(*edit) - before) for name, edit in IMAGE_EDITS.items() if pairs}


def _summary(shifts: Tensor) -> dict[str, Any]:
    sizes = shifts.abs()
    return {
        "pairs": len(sizes),
        "mean_shift": float(sizes.mean()),
        "largest_shift": float(sizes.max()),
    }
