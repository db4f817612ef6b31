"""Learn what each training table's texts are like."""

import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from seer_core.pipeline.familiarity import style_and_topic
from training.loop import fit
from training.run import Run
from training.tables import PostRow, by_table, in_split

MOST_TEXTS = 6000
# Photo captions read much like picture titles. As a kind of their own, they earn no trust.
CAPTIONS = "(photo captions)"


def kinds_of_text(rows: Sequence[PostRow]) -> list[str]:
    return [*sorted(by_table(in_split(rows, "train"))), CAPTIONS]


def train_familiarity(run: Run) -> None:
    model, familiarity = run.model, run.model.familiarity
    tables = by_table(row for row in in_split(run.data.posts, "train") if row.text)
    tables[CAPTIONS] = [
        PostRow(CAPTIONS, row.split, row.text, None, (), False, str(row.image))
        for row in in_split(run.data.captions, "train")
    ]
    styles, held_out_styles = [], []
    for index, name in enumerate(model.config.trained_on):
        rows = random.sample(tables.get(name, []), min(MOST_TEXTS, len(tables.get(name, []))))
        groups = sorted({row.group for row in rows})
        if len(groups) < 5:
            continue
        spare_groups = set(random.sample(groups, len(groups) // 5))
        spare = torch.tensor([row.group in spare_groups for row in rows])
        encoded = run.texts([row.text for row in rows])
        style, topic = map(
            torch.stack, zip(*(style_and_topic(e.tokens) for e in encoded), strict=True)
        )

        familiarity.learn_topics(index, topic[~spare])
        familiarity.learn_reach(index, familiarity.distances(topic[spare])[:, index])
        styles.append((index, style[~spare]))
        held_out_styles.append((index, style[spare]))
    if not styles:
        return

    familiarity.standardise.fit(torch.cat([style for _, style in styles]))

    def loss(samples: list[tuple[int, Tensor]]) -> Tensor:
        """Every table counts the same, whatever its size."""
        losses = [
            -functional.log_softmax(familiarity.which_table(familiarity.standardise(style)), -1)[
                :, index
            ].mean()
            for index, style in samples
        ]
        return torch.stack(losses).mean()

    fit(
        "familiarity",
        familiarity.which_table,
        lambda: [
            [(i, style[torch.randint(len(style), (64,))]) for i, style in styles] for _ in range(50)
        ],
        loss,
        lambda: -float(loss(held_out_styles)),
        epochs=6,
        rate=2e-3,
        decay=1.0,
    )
