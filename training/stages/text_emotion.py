"""The text emotion classifier and the graded lexicons, both from the sentiment sources."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from seer_core.emotion.cues import DEGREES, NEGATION, PLUTCHIK
from seer_core.inputs.text import word_spans
from training.loop import fit, shuffled_batches
from training.rows import SentimentRow, by_source
from training.run import Run, train_and_val

# A word joins a category if it is seen this often with it, at this multiple of the base rate.
LEAST_COUNT, LEAST_LIFT, LEAST_SHARE = 5, 2.0, 0.3
# Pseudo-texts at the base rate, which keep a rare word's grade modest.
SMOOTHING = 6


def train_text_emotion(run: Run) -> None:
    train, val = train_and_val(run.data.sentiment, "text emotion (emotion/*.csv)")
    run.model.record(lexicon=learn_lexicon(train))
    classifier = run.model.text_emotion

    def examples(rows: list[SentimentRow]) -> tuple[Tensor, Tensor]:
        encoded = run.features.tokens([row.text for row in rows])
        targets = torch.tensor([(*row.categories, row.positivity) for row in rows])
        return torch.stack([each.mean() for each in encoded]), targets

    def loss(sentences: Tensor, targets: Tensor) -> Tensor:
        known = ~targets.isnan()
        return functional.binary_cross_entropy_with_logits(
            classifier(sentences)[known], targets[known]
        )

    (sentences, targets), held_out = examples(train), examples(val)
    fit(
        "text emotion",
        classifier,
        lambda: shuffled_batches(len(train), 128),
        lambda batch: loss(sentences[batch], targets[batch]),
        lambda: -float(loss(*held_out)),
        epochs=12,
        rate=2e-3,
    )


def learn_lexicon(rows: Sequence[SentimentRow]) -> dict[str, dict[str, float]]:
    """A word's grade is the smoothed share of its texts that have the emotion."""
    lexicon: dict[str, dict[str, float]] = {name: {} for name in PLUTCHIK}
    for source in by_source(rows).values():
        texts = [{row.text[a:b].lower() for a, b in word_spans(row.text)} for row in source]
        totals = Counter(word for words in texts for word in words)
        for index, name in enumerate(PLUTCHIK):
            members = [
                words
                for words, row in zip(texts, source, strict=True)
                if row.categories[index] == 1
            ]
            base = len(members) / len(source)
            for word, count in sorted(Counter(word for words in members for word in words).items()):
                grade = (count + SMOOTHING * base) / (totals[word] + SMOOTHING)
                marked = count >= LEAST_COUNT and grade >= max(LEAST_SHARE, LEAST_LIFT * base)
                if marked and word not in DEGREES and not NEGATION.fullmatch(word):
                    lexicon[name][word] = round(grade, 2)
    return lexicon
