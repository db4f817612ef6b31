"""How good the evidence beside the verdict is: the emotion of texts and of pictures."""

from collections.abc import Sequence

import torch
from torch import Tensor

from seer_core.emotion.visual import MIKELS
from training.evaluation.baselines import linear_probe, tf_idf_logits
from training.metrics import auroc
from training.rows import AffectRow, ImageEmotionRow, by_source, grouped, in_split
from training.run import Run
from training.stages.experts import positivity

Results = dict[str, dict[str, float]]


def text_positivity(run: Run, split: str) -> Results:
    results = {}
    for source, rows in by_source(
        row for row in run.data.sentiment if row.positivity != 0.5
    ).items():
        train, test = in_split(rows, "train"), in_split(rows, split)
        if not test:
            continue
        texts, positive = (
            [row.text for row in test],
            torch.tensor([r.positivity == 1 for r in test]),
        )
        scores = positivity(run.model.network.text_experts, run.tokens(texts))
        simple = tf_idf_logits([r.text for r in train], [r.positivity == 1 for r in train], texts)
        results[source] = {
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
        ours = run.model.visual_emotion(unknown, run.image_embeddings([row.image for row in test]))
        return ours, linear_probe(known.pooled, targets, unknown.pooled)

    results: Results = {}
    for source, rated in by_source(in_split(run.data.affect, split)).items():
        known = by_source(in_split(run.data.affect, "train"))[source]
        targets, truth = (
            torch.tensor([(r.valence, r.arousal) for r in rows]) for rows in (known, rated)
        )
        results[source] = {"images": len(rated)}
        for prefix, scores in zip(
            ("", "probe_"), ours_and_probe(known, targets, rated), strict=True
        ):
            for column, name in enumerate(("valence_r", "arousal_r")):
                pair = torch.stack([scores[:, column], truth[:, column]])
                results[source][prefix + name] = float(pair.corrcoef()[0, 1])

    train = in_split(run.data.image_emotion, "train")
    for collection, rows in grouped(
        in_split(run.data.image_emotion, split), lambda row: row.collection
    ).items():
        top = torch.tensor([row.shares for row in rows]).argmax(1)
        ours, probe = ours_and_probe(train, torch.tensor([row.shares for row in train]), rows)
        results[collection] = {
            "images": len(rows),
            "accuracy": float((ours[:, -len(MIKELS) :].argmax(1) == top).float().mean()),
            "probe_accuracy": float((probe.argmax(1) == top).float().mean()),
        }
    return results
