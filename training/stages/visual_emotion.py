"""Pretrain the Visual Emotion Extractor by kernel ridge regression."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm.auto import tqdm

from seer_core.emotion.visual import COMPONENTS, LANDMARKS, MIKELS
from seer_core.network.layers import Standardise
from training.rows import AffectRow, ImageEmotionRow, grouped
from training.run import Run, train_and_val

PENALTIES = (0.1, 0.25, 0.6, 1.5)
# The weight of CLIP's own guess beside the fitted scores, chosen by cross-validation.
NAMED_WEIGHT = 0.1
ADJECTIVES = {
    "amusement": ("amusing", "fun"),
    "awe": ("awe-inspiring", "majestic"),
    "contentment": ("content", "peaceful"),
    "excitement": ("exciting", "thrilling"),
    "anger": ("angry", "furious"),
    "disgust": ("disgusting", "gross"),
    "fear": ("scary", "frightening"),
    "sadness": ("sad", "sorrowful"),
}


class Examples(NamedTuple):
    hidden: Tensor
    targets: Tensor
    weights: Tensor


def train_visual_emotion(run: Run) -> None:
    extractor = run.model.visual_emotion
    affect = train_and_val(run.data.affect, "valence and arousal (emotion/*.csv)")
    emotions = train_and_val(run.data.image_emotion, "image emotions (emotion/*.csv)")
    rated: list[AffectRow | ImageEmotionRow] = [*affect[0], *affect[1], *emotions[0], *emotions[1]]
    paths = list(dict.fromkeys(row.image for row in rated))
    summary = run.features.summaries(paths)

    for standardise, branch in zip(extractor.standardise, extractor.branches(summary), strict=True):
        assert isinstance(standardise, Standardise)
        standardise.fit(branch)
    # CLIP's features already vary in proportion to what they mean.
    spread = extractor.get_buffer("standardise.1.spread")
    spread.fill_(float(spread.square().mean().sqrt()))
    joined = functional.normalize(extractor.joined(summary))
    _, _, directions = torch.svd_lowrank(joined, min(COMPONENTS, *joined.shape), niter=3)
    extractor.projection.zero_()[:, : directions.shape[1]] = directions
    places = extractor.place(summary)[torch.randperm(len(paths))[:LANDMARKS]]
    extractor.landmarks.zero_()[: len(places)] = places

    # In this basis, plain ridge regression is kernel ridge regression (Nyström's method).
    gram = extractor.nearness(extractor.landmarks).double()
    root = torch.linalg.cholesky(gram + 1e-3 * torch.eye(LANDMARKS))

    def hidden(rows: list[AffectRow] | list[ImageEmotionRow]) -> Tensor:
        return extractor.nearness(
            extractor.place(run.features.summaries([row.image for row in rows]))
        )

    ratings = [torch.tensor([(row.valence, row.arousal) for row in rows]) for rows in affect]
    evenly = [torch.ones(len(rows)) for rows in affect]
    _ridge(extractor.affect, root, *map(Examples, map(hidden, affect), ratings, evenly))

    shares = [_balanced(rows) for rows in emotions]
    # A picture that splits its raters says little about what each emotion looks like.
    agreement = [torch.tensor([max(row.shares) for row in rows]) ** 4 for rows in emotions]
    examples = map(Examples, map(hidden, emotions), shares, agreement)
    scores = _ridge(extractor.emotions, root, *examples)
    assert extractor.named is not None
    known, held_out = (run.image_embeddings([row.image for row in rows]) for rows in emotions)
    names = _emotion_names(run)
    extractor.named.weight.copy_(NAMED_WEIGHT * names / (known @ names.T).std())
    # Centred as if the eight emotions were equally common.
    usual = functional.normalize(shares[0] * agreement[0][:, None], p=1, dim=0).mean(1)
    offset = extractor.named(usual @ known)
    extractor.emotions.bias.sub_(offset)
    scores = scores + extractor.named(held_out) - offset
    losses = {
        s: functional.cross_entropy(s * scores, shares[1], reduction="none") for s in range(1, 20)
    }
    sharpness = min(losses, key=lambda s: float(losses[s] @ agreement[1]))
    for parameter in (*extractor.emotions.parameters(), extractor.named.weight):
        parameter.mul_(sharpness)


def _emotion_names(run: Run) -> Tensor:
    """A direction in CLIP's space for each emotion."""
    names = run.prompts(
        [
            f"a photo of {name}",
            f"a photo that evokes {name}",
            f"a {first} photo",
            f"a {second} scene",
        ]
        for name in MIKELS
        for first, second in [ADJECTIVES[name]]
    )
    return functional.normalize(names - names.mean(0))


def _balanced(rows: list[ImageEmotionRow]) -> Tensor:
    """Shares as if each collection had shown all eight emotions equally often."""
    usual = {
        collection: torch.tensor([row.shares for row in alike]).mean(0).clamp(min=1e-3)
        for collection, alike in grouped(rows, lambda row: row.collection).items()
    }
    return functional.normalize(
        torch.stack([torch.tensor(row.shares) / usual[row.collection] for row in rows]), p=1
    )


def _ridge(layer: nn.Linear, root: Tensor, train: Examples, val: Examples) -> Tensor:
    """Choose the penalty on `val`, then fit `layer` on both. Returns the held-out predictions."""
    both = Examples(*map(torch.cat, zip(train, val, strict=True)))
    basis = torch.linalg.solve_triangular(root, both.hidden.double().T, upper=False)
    gram, centre = basis.T @ basis, train.weights @ train.targets / train.weights.sum()

    def dual(penalty: float, count: int) -> Tensor:
        system = gram[:count, :count] + (penalty / both.weights[:count]).diag()
        return torch.linalg.solve(system, (both.targets[:count] - centre).double())

    count = len(train.targets)
    held_out = {
        penalty: (gram[count:, :count] @ dual(penalty, count)).float() + centre
        for penalty in tqdm(PENALTIES, desc="visual emotion")
    }
    best = min(
        held_out, key=lambda p: float(val.weights @ (held_out[p] - val.targets).square().sum(1))
    )
    layer.weight.copy_(
        torch.linalg.solve_triangular(root.T, basis @ dual(best, len(gram)), upper=True).T
    )
    layer.bias.copy_(centre)
    return held_out[best]
