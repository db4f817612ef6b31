"""The SEER network and the tuned text layers, on labelled posts."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from statistics import mean
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from tqdm.auto import tqdm

from seer_core.errors import InputError
from seer_core.network.batch import Evidence, Tokens
from seer_core.network.prior import emotion_weights, overall_positivity
from seer_core.network.seer import seer_loss
from seer_core.runtime.device import mixed_precision
from training.loop import batches_by_length, fit
from training.metrics import source_aurocs
from training.run import Run, network_logits, train_and_val, work
from training.sampling import draw_epoch, everyday_posts, expected_draws
from training.stages.experts import caption_tones, positivity, text_tones
from training.stand_ins import as_sentence
from training.tables import PostRow, grouped

BATCH, TONE_BATCH = 32, 12
RATE, TUNED_RATE, EXPERT_RATE = 5e-4, 2e-4, 1e-4
LABEL_SMOOTHING = 0.05
# Chances of hiding a part, so that the model works without it and cannot lean on its presence.
DROP_TEXT, DROP_IMAGE, DROP_CAPTION, DROP_EMOTION, DROP_COMMENTS = 0.12, 0.25, 0.2, 0.1, 0.35
# Chances of a written caption, or another picture's, so that another captioner can be swapped in.
WRITTEN_CAPTION, WRONG_CAPTION = 0.35, 0.05
EVERYDAY_SHARE, EVERYDAY_POOL = 0.08, 3000


class Example(NamedTuple):
    evidence: Evidence
    fake: float


def train_network(run: Run, epochs: int) -> None:
    model, network = run.model, run.model.network
    train, val = train_and_val(run.data.posts, "labelled posts (posts/*.csv)")
    if not source_aurocs(val, torch.zeros(len(val))):
        raise InputError("Training needs a source whose val rows include both real and fake posts.")
    evidence, val_evidence = run.evidence(train), run.evidence(val)
    draws = expected_draws(train)
    written = _written_captions(run, train)
    any_caption = [post.caption for post in evidence if post.caption]
    everyday = run.evidence(everyday_posts(run.data, "train", EVERYDAY_POOL))
    tones = [
        (experts, examples, cycle(examples.batches(TONE_BATCH)))
        for experts, examples in (
            (network.text_experts, text_tones(run, "train")),
            (network.caption_experts, caption_tones(run, "train")),
        )
    ]
    estimate_prior(run, train, evidence, draws)
    device = model.encoders.device
    trained = nn.ModuleList([model.tuned_layers, network]).to(device)

    def steps() -> list[list[list[Example]]]:
        examples = [
            Example(
                vary(evidence[i], written[i], any_caption), abs(train[i].fake - LABEL_SMOOTHING)
            )
            for i in draw_epoch(draws)
        ]
        extra = random.choices(everyday, k=int(EVERYDAY_SHARE * len(examples)))
        examples += [Example(vary(post, [], any_caption), 0.5) for post in extra]
        # With nothing to go on the answer is even odds, which is where attributions start.
        examples += [Example(Evidence(use_emotion=False), 0.5)] * (len(examples) // 100)
        order = batches_by_length([work(example.evidence) for example in examples], BATCH)
        batches = [[examples[index] for index in indices] for indices in order]
        # A batch of like posts is mostly from one source, so each step takes two.
        return [batches[start : start + 2] for start in range(0, len(batches), 2)]

    def post_losses(examples: list[Example]) -> Tensor:
        batch = model.collate([example.evidence for example in examples]).to(device)
        fake = torch.tensor([example.fake for example in examples], device=device)
        # The fused kernel's bfloat16 backward pass is several times slower on a CPU.
        with mixed_precision(device), sdpa_kernel(SDPBackend.MATH):
            tuned = model.tune(batch)
        return seer_loss(network(tuned), fake, model.fitted.alpha, model.fitted.beta)

    def loss(step: list[list[Example]]) -> Tensor:
        sentiment = sum(
            examples.loss(experts, next(batches)) for experts, examples, batches in tones
        )
        return torch.cat([post_losses(examples) for examples in step]).mean() + sentiment

    def validate() -> float:
        scores = source_aurocs(val, network_logits(run.opinions(val_evidence)))
        tqdm.write("validation AUROC: " + ", ".join(f"{k} {v:.3f}" for k, v in scores.items()))
        return mean(scores.values())

    experts = [p for name, p in network.named_parameters() if "experts" in name]
    groups: list[dict[str, Any]] = [
        {"params": [p for name, p in network.named_parameters() if "experts" not in name]},
        {"params": experts, "lr": EXPERT_RATE},
        {"params": list(model.tuned_layers.parameters()), "lr": TUNED_RATE},
    ]
    fit("network", trained, steps, loss, validate, epochs=epochs, rate=RATE, groups=groups)
    trained.cpu()
    estimate_prior(run, train, evidence, draws)


def vary(post: Evidence, written: Sequence[Tokens], others: Sequence[Tokens]) -> Evidence:
    """The post with parts hidden at random, and sometimes with another caption."""
    luck = random.random()
    if post.text and post.image and luck < DROP_TEXT:
        post = replace(post, text=None)
    elif post.text and luck > 1 - DROP_IMAGE:
        post = replace(post, image=None, caption=None)

    luck = random.random()
    if luck < DROP_CAPTION:
        post = replace(post, caption=None)
    elif post.caption and others and luck < DROP_CAPTION + WRONG_CAPTION:
        post = replace(post, caption=random.choice(others))
    elif post.caption and written and luck > 1 - WRITTEN_CAPTION:
        post = replace(post, caption=random.choice(written))
    comments = post.comments if random.random() > DROP_COMMENTS else None
    return replace(post, comments=comments, use_emotion=random.random() > DROP_EMOTION)


def estimate_prior(
    run: Run, rows: Sequence[PostRow], posts: Sequence[Evidence], draws: Tensor
) -> None:
    """α and β: the mean g_e of an epoch's real posts, and of its fake ones."""
    network, drawn = run.model.network, draw_epoch(draws)
    scores, present = torch.zeros(2, len(drawn)), torch.zeros(2, len(drawn))
    texts = [post.text.tokens if post.text else None for post in posts]
    captions = [post.caption for post in posts]
    for side, (experts, tokens) in enumerate(
        [(network.text_experts, texts), (network.caption_experts, captions)]
    ):
        found = {place: each for place, index in enumerate(drawn) if (each := tokens[index])}
        if found:
            scores[side, list(found)] = positivity(experts, list(found.values()))
            present[side, list(found)] = 1
    overall = overall_positivity(emotion_weights(network.text_share, *present), *scores)
    fake = torch.tensor([rows[index].fake for index in drawn])
    run.model.record(alpha=float(overall[~fake].mean()), beta=float(overall[fake].mean()))


def _written_captions(run: Run, rows: Sequence[PostRow]) -> list[list[Tokens]]:
    images = {row.image for row in rows}
    captions = [row for row in run.data.captions if row.image in images]
    encoded = dict(zip(captions, run.tokens([*map(as_sentence, captions)]), strict=True))
    by_image = grouped(captions, lambda row: row.image)
    return [
        [encoded[each] for each in by_image.get(row.image, [])] if row.image else [] for row in rows
    ]
