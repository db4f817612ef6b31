"""How good the evidence beside the verdict is: emotion, θ and the caption."""

import re
from collections.abc import Sequence
from statistics import mean

import torch
from torch import Tensor

from seer_core.emotion.visual import MIKELS
from seer_core.encoders.concepts import CONCEPTS
from training.evaluation.baselines import linear_probe, tf_idf_logits
from training.metrics import auroc, pair_similarities
from training.run import Run
from training.stages.experts import positivity
from training.tables import (
    AffectRow,
    CaptionRow,
    ImageEmotionRow,
    by_table,
    grouped,
    in_split,
    written_about,
)

Results = dict[str, dict[str, float]]

# Words of a caption that name no thing.
FILLER = set(
    "a an the and of on in at by with under open scene unrecognised photo picture image "
    "black white is are to its his her their there".split()
)
CONSTANT_CAPTION = "A man"


def text_positivity(run: Run, split: str) -> Results:
    results = {}
    for table, rows in by_table(row for row in run.data.sentiment if row.positivity != 0.5).items():
        train, test = in_split(rows, "train"), in_split(rows, split)
        if not test:
            continue
        texts, positive = (
            [row.text for row in test],
            torch.tensor([r.positivity == 1 for r in test]),
        )
        scores = positivity(run.model.network.text_experts, [e.tokens for e in run.texts(texts)])
        simple = tf_idf_logits([r.text for r in train], [r.positivity == 1 for r in train], texts)
        results[table] = {
            "texts": len(test),
            "auroc": auroc(scores[positive], scores[~positive]),
            "tf_idf_auroc": auroc(simple[positive], simple[~positive]),
        }
    return results


def image_emotion(run: Run, split: str) -> Results:
    def ours_and_probe(
        train: Sequence[AffectRow | ImageEmotionRow],
        targets: Tensor,
        test: Sequence[AffectRow | ImageEmotionRow],
    ) -> tuple[Tensor, Tensor]:
        known, unknown = (
            run.features.summaries([row.image for row in rows]) for rows in (train, test)
        )
        return run.model.visual_emotion(unknown), linear_probe(
            known.pooled, targets, unknown.pooled
        )

    results: Results = {}
    for table, rated in by_table(in_split(run.data.affect, split)).items():
        known = by_table(in_split(run.data.affect, "train"))[table]
        targets, truth = (
            torch.tensor([(r.valence, r.arousal) for r in rows]) for rows in (known, rated)
        )
        results[table] = {"images": len(rated)}
        for prefix, scores in zip(
            ("", "probe_"), ours_and_probe(known, targets, rated), strict=True
        ):
            for column, name in enumerate(("valence_r", "arousal_r")):
                pair = torch.stack([scores[:, column], truth[:, column]])
                results[table][prefix + name] = float(pair.corrcoef()[0, 1])

    train = in_split(run.data.image_emotion, "train")
    for source, rows in grouped(
        in_split(run.data.image_emotion, split), lambda row: row.source
    ).items():
        top = torch.tensor([row.shares for row in rows]).argmax(1)
        ours, probe = ours_and_probe(train, torch.tensor([row.shares for row in train]), rows)
        results[source] = {
            "images": len(rows),
            "accuracy": float((ours[:, -len(MIKELS) :].argmax(1) == top).float().mean()),
            "probe_accuracy": float((probe.argmax(1) == top).float().mean()),
        }
    return results


def theta(run: Run, split: str) -> Results:
    """The baseline compares the text with the name of the image's top ImageNet class."""
    real = [
        CaptionRow(r.table, r.split, r.image, r.text)
        for r in run.data.posts
        if r.image and r.text and not r.fake
    ]
    names = run.model.encoders.image.swin.class_names
    results = {}
    for table, rows in by_table(in_split(run.data.captions + real, split)).items():
        texts, paths = [row.text for row in rows], [row.image for row in rows]
        if len(set(paths)) < 2:
            continue
        ours = run.text_embeddings(texts), run.image_embeddings(paths)
        sentences = torch.stack([each.tokens.mean() for each in run.texts(texts)])
        named = run.features.sentences(names)[run.features.summaries(paths).classes.argmax(1)]
        results[table] = {
            "images": len(set(paths)),
            "auroc": auroc(*pair_similarities(*ours, paths)),
            "class_name_auroc": auroc(*pair_similarities(sentences, named, paths)),
        }
    return results


def shares_a_word(caption: str, written: str) -> bool:
    def stems(text: str) -> set[str]:
        return {
            word.removesuffix("s")
            for word in re.findall("[a-z]+", text.lower())
            if word not in FILLER
        }

    return bool(stems(caption) & stems(written))


def shares_a_thing(caption: str, written: str) -> bool:
    """As `shares_a_word`, but "a child" also names a boy, and "the water" a lake."""
    said = (c for c in CONCEPTS if re.search(rf"\b{c.phrase}\b", caption, re.IGNORECASE))
    return shares_a_word(caption, written) or any(concept.named_in(written) for concept in said)


def caption(run: Run, split: str) -> Results:
    results = {}
    for table, rows in by_table(in_split(run.data.captions, split)).items():
        by_image = written_about(rows)
        written = list(by_image.values())
        ours = run.captions(list(by_image))
        results[table] = {
            "images": len(written),
            "names_a_thing": mean(map(shares_a_thing, ours, written)),
            "same_word": mean(map(shares_a_word, ours, written)),
            "constant_names_a_thing": mean(
                shares_a_thing(CONSTANT_CAPTION, text) for text in written
            ),
        }
    return results
