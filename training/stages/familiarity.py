"""Learn what each training source's texts are like."""

import random

import torch
from torch import Tensor
from torch.nn import functional

from seer_core.pipeline.familiarity import style_and_topic
from training.loop import fit
from training.run import Run
from training.tables import Data, PostRow, by_source, in_split

MOST_TEXTS, MOST_DISTRUSTED = 6000, 2000
# Photo captions read much like picture titles. As a kind of their own, they earn no trust.
CAPTIONS = "(photo captions)"


def kinds_of_text(data: Data) -> list[str]:
    return [*sorted(by_source(in_split(data.posts, "train"))), *sorted(data.distrusted), CAPTIONS]


def train_familiarity(run: Run) -> None:
    model, familiarity = run.model, run.model.familiarity
    sources = by_source(row for row in in_split(run.data.posts, "train") if row.text)
    sources |= {
        name: random.sample(rows, min(MOST_DISTRUSTED, len(rows)))
        for name, rows in run.data.distrusted.items()
    }
    sources[CAPTIONS] = [
        PostRow(CAPTIONS, row.split, row.text, None, (), False, str(row.image))
        for row in in_split(run.data.captions, "train")
    ]
    styles, held_out_styles = [], []
    for index, name in enumerate(model.config.trained_on):
        rows = random.sample(sources.get(name, []), min(MOST_TEXTS, len(sources.get(name, []))))
        groups = sorted({row.group for row in rows})
        if len(groups) < 5:
            continue
        spare_groups = set(random.sample(groups, len(groups) // 5))
        spare = torch.tensor([row.group in spare_groups for row in rows])
        encoded = run.tokens([row.text for row in rows])
        style, topic = map(torch.stack, zip(*map(style_and_topic, encoded), strict=True))

        familiarity.learn_topics(index, topic[~spare])
        familiarity.learn_reach(index, familiarity.distances(topic[spare])[:, index])
        styles.append((index, style[~spare]))
        held_out_styles.append((index, style[spare]))
    if not styles:
        return

    familiarity.standardise.fit(torch.cat([style for _, style in styles]))

    def loss(samples: list[tuple[int, Tensor]]) -> Tensor:
        """Every source counts the same, whatever its size."""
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
