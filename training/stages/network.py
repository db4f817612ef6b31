"""The whole SEER network, on labelled posts. It starts from the text stage's result."""

import random
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import torch
from torch import Tensor
from tqdm.auto import tqdm

from seer_core.errors import InputError
from seer_core.network.batch import Evidence, Tokens
from seer_core.network.layers import Stream, unit
from seer_core.network.prior import emotion_weights, overall_positivity
from seer_core.network.seer import seer_loss
from training.loop import batches_by_length, fit
from training.metrics import source_aurocs
from training.rows import PostRow, grouped, in_split
from training.run import Run, train_and_val, work
from training.sampling import draw_epoch, expected_draws
from training.stages.experts import caption_tones, positivity, text_tones
from training.stand_ins import as_sentence
from training.text.path import TextPath
from training.text.stored import material_of, tuned_path
from training.text.tuning import Tuning
from training.written import WRITTEN

BATCH, TONE_BATCH = 32, 8
RATE, EXPERT_RATE, TEXT_RATE = 1e-3, 1e-4, 2e-5
LABEL_SMOOTHING = 0.05
# The text stage has read them all, so few posts of a source without a picture are read again.
MOST_WITH_COMMENTS, MOST_PLAIN, MOST_WRITTEN = 300, 60, 2000
# Chances of hiding a part, so that the model works without it and cannot lean on its presence.
DROP_TEXT, DROP_IMAGE, DROP_CAPTION, DROP_EMOTION, DROP_COMMENTS = 0.15, 0.15, 0.2, 0.1, 0.35
# Chances of a written caption, or another picture's, so that another captioner can be swapped in.
WRITTEN_CAPTION, WRONG_CAPTION = 0.35, 0.05
ILLUSTRATED = 0.7  # the share of written posts that are given a picture
EVERYDAY_SHARE, EVERYDAY_POOL = 0.08, 600


class Example(NamedTuple):
    evidence: Evidence
    fake: float


def train_network(run: Run, epochs: int, tuning: Tuning) -> None:
    model, network, data = run.model, run.model.network, run.data
    train, val = train_and_val(data.posts, "labelled posts (posts/*.csv)")
    if not source_aurocs(val, torch.zeros(len(val))):
        raise InputError("Training needs a source whose val rows include both real and fake posts.")
    material = material_of(data.mix, data.posts, data.claims)
    path = tuned_path(run.features.folder, model.config, model.encoders.text, material, tuning)
    path.hand_over(model)
    random.seed(tuning.seed)
    torch.manual_seed(tuning.seed)

    read_as_text = len(train)
    train, val, photos = _few(train), _few(val), _everyday_posts(run)
    text_knows_more = read_as_text > 2 * len(train)
    if pictured := [row for row in train if row.image and row.text]:
        network.measure_aligned(*run.pair_embeddings(pictured))
    pictures = list(dict.fromkeys(row.image for row in (*train, *photos) if row.image))
    train += _illustrated(run, _few([r for r in material.posts if r.source == WRITTEN]), pictures)
    evidence, val_evidence = run.evidence(train), run.evidence(val)
    by_text = [_chance_by_text(path, post) for post in evidence]
    draws = expected_draws(train)
    written = _written_captions(run, train)
    any_caption = [post.caption for post in evidence if post.caption]
    everyday = run.evidence(photos)
    tones = [
        (experts, examples, cycle(examples.batches(TONE_BATCH)))
        for experts, examples in (
            (network.text_experts, text_tones(run, "train")),
            (network.caption_experts, caption_tones(run, "train")),
        )
    ]
    estimate_prior(run, train, evidence, draws)
    device = model.encoders.device
    network.to(device)

    def example(index: int) -> Example:
        post = vary(evidence[index], written[index], any_caption)
        alone = post.text and not post.image and not post.comments
        # If the text stage read far more posts, its answer stands where only the text counts.
        if train[index].source == WRITTEN or (alone and text_knows_more):
            return Example(post, by_text[index] if post.text else 0.5)
        return Example(post, abs(train[index].fake - LABEL_SMOOTHING))

    def steps() -> list[list[list[Example]]]:
        examples = [*map(example, draw_epoch(draws))]
        extra = random.choices(everyday, k=int(EVERYDAY_SHARE * len(examples))) if everyday else []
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
        return seer_loss(network(batch), fake, model.fitted.alpha, model.fitted.beta)

    def loss(step: list[list[Example]]) -> Tensor:
        sentiment = sum(
            examples.loss(experts, next(batches)) for experts, examples, batches in tones
        )
        return torch.cat([post_losses(examples) for examples in step]).mean() + sentiment

    def validate() -> float:
        scores = source_aurocs(val, run.grounds(val_evidence).opinions.sum(-1))
        tqdm.write("validation AUROC: " + ", ".join(f"{k} {v:.3f}" for k, v in scores.items()))
        return mean(scores.values())

    groups = [{"params": [value], "lr": _rate(name)} for name, value in network.named_parameters()]
    fit("network", network, steps, loss, validate, epochs=epochs, rate=RATE, groups=groups)
    network.cpu()
    estimate_prior(run, train, evidence, draws)


def _chance_by_text(path: TextPath, post: Evidence) -> float:
    if not post.text:
        return 0.5
    tuned = Stream(post.text.tuned[None].float(), post.text.tokens.mask[None])
    return float(path.judge(tuned).sigmoid())


def _rate(parameter: str) -> float:
    if parameter.startswith(("embed_text", "enhance_text")):
        return TEXT_RATE
    return EXPERT_RATE if "experts" in parameter else RATE


def _few(rows: Sequence[PostRow]) -> list[PostRow]:
    def kind(row: PostRow) -> tuple[str, int]:
        if row.source == WRITTEN:
            return WRITTEN, MOST_WRITTEN
        most = len(rows) if row.image else MOST_WITH_COMMENTS if row.comments else MOST_PLAIN
        return row.source, most

    return [
        row
        for (_, most), alike in grouped(rows, kind).items()
        for row in random.Random(0).sample(alike, min(most, len(alike)))
    ]


def _illustrated(run: Run, rows: Sequence[PostRow], pictures: Sequence[Path]) -> list[PostRow]:
    """Most get a picture, a random one or one on their topic, that says nothing of their label.

    Otherwise what a cat means on Reddit would decide every post that has a cat.
    """
    count = int(ILLUSTRATED * len(rows)) if pictures else 0
    if not count:
        return [*rows]
    seen = run.image_embeddings(pictures)
    likeness = run.text_embeddings([row.text for row in rows[:count]]) @ unit(seen).T
    nearest = likeness.topk(min(5, len(pictures))).indices.tolist()
    chosen = (random.choice(random.choice([near, range(len(pictures))])) for near in nearest)
    pictured = [replace(r, image=pictures[n]) for r, n in zip(rows[:count], chosen, strict=True)]
    return [*pictured, *rows[count:]]


def _everyday_posts(run: Run) -> list[PostRow]:
    """Photos with a plain description. They claim nothing, so their target is even odds."""
    labelled = {row.image for row in run.data.posts}
    pool = [row for row in in_split(run.data.captions, "train") if row.image not in labelled]
    chosen = random.Random(0).sample(pool, min(EVERYDAY_POOL, len(pool)))
    return [PostRow("everyday", "train", r.text, r.image, (), False, "") for r in chosen]


def vary(post: Evidence, written: Sequence[Tokens], others: Sequence[Tokens]) -> Evidence:
    """The post with parts hidden at random, and sometimes with another caption."""
    luck = random.random()
    if post.text and (post.image or post.comments) and luck < DROP_TEXT:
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
