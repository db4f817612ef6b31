"""What is kept of each labelled post, and which posts must be held out together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet
from torch import Tensor

from seer_core.analyzer import Analyzer
from seer_core.errors import InputError
from seer_core.evidence.signature import IMAGE_HASH, TEXT_HASH, signature_of
from seer_core.inputs.language import language_of
from seer_core.inputs.post import Post
from seer_core.pipeline.grounds import Grounds
from seer_core.pipeline.probe import pair_summary, text_summary
from seer_core.pipeline.trust import long_enough
from seer_core.tables.table import Table, is_fake


class Labelled(NamedTuple):
    post: Post
    fake: bool
    group: str = ""


class Example(NamedTuple):
    fake: bool
    links: list[tuple[str, object]]  # posts that share one are one group
    grounds: Grounds  # under the checkpoint that is being adapted, as a batch of one
    inputs: dict[str, Tensor | str]  # of each linear opinion that applies
    language: str | None  # None without a text that could get a verdict


def labelled_posts(table: Table) -> list[Labelled]:
    """Rows without a label are left out. Any other fault stops here, before the slow work."""
    table.require("label")
    found = []
    for number, row in enumerate(table.rows(), 1):
        try:
            table.check(row)
            if (fake := is_fake(table.cell(row, "label"))) is not None:
                found.append(Labelled(table.post(row), fake, table.cell(row, "group").strip()))
        except InputError as error:
            raise InputError(f"{table.name}, row {number}: {error}") from error
    return found


@torch.no_grad()
def example_of(analyzer: Analyzer, labelled: Labelled) -> Example:
    model, seen = analyzer.model, analyzer.inspect(labelled.post)
    output, code = model.network(seen.batch), signature_of(seen).code
    inputs: dict[str, Tensor | str] = {}
    text, image, _, thread = seen.parts
    language = None
    if text:
        inputs["wording"] = text.words.text
        inputs["style"] = text_summary(text.features.tokens, text.features.tuned)
        if long_enough(text.words.text):
            language = language_of(text.words.text, model.fitted.languages)
    if image:
        inputs["picture"] = image.summary.pooled
    pair = seen.batch.text_aligned[0], seen.batch.image_aligned[0]
    if text and image and (pairing := model.judge_pair(*pair)) and pairing.depicts >= 0.5:
        inputs["pair"] = pair_summary(*pair)
    if thread:
        inputs["comments"] = thread.text
    shared = {
        "group": labelled.group,
        "text": code[TEXT_HASH].item() or (text and not image and text.words.text),
        "image": code[IMAGE_HASH].item(),
    }
    return Example(
        labelled.fake,
        [(kind, value) for kind, value in shared.items() if value],
        model.grounds(seen.batch, output, seen.trust.share),
        inputs,
        language,
    )


def groups_of(examples: Sequence[Example]) -> NDArray[np.int64]:
    groups, first = DisjointSet(range(len(examples))), dict[object, int]()
    for number, example in enumerate(examples):
        for link in example.links:
            groups.merge(first.setdefault(link, number), number)
    return np.array([groups[number] for number in range(len(examples))])
