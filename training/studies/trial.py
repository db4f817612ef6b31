"""Train one small detector on frozen features, choose its epoch on `val`, score it on `test`."""

import random
from collections.abc import Callable, Sequence
from statistics import mean, pstdev
from typing import Any, NamedTuple

import torch
from sklearn.metrics import precision_recall_fscore_support
from torch import Tensor
from torch.nn import functional

from seer_core.config import NetworkConfig
from seer_core.network.batch import Batch, Evidence, Tokens, Widths, collate
from training.loop import batches_by_length, fit
from training.metrics import scores, source_aurocs
from training.rows import SPLITS, PostRow, in_split
from training.run import Run, work
from training.sampling import expected_draws, story_weights
from training.studies.detectors import Detector
from training.studies.variants import Variant

SMALL = NetworkConfig(width=32, heads=4, expert_width=4)
SMALL_INPUT = 64
# For studies of a hundred trials, on a CPU.
BRIEF: dict[str, Any] = {"width": 128, "longest": 14}
MOST_POSTS = 2000  # to train on
BATCH, RATE = 64, 2e-3

Network = Variant | Detector
Figures = dict[str, float]


def _shortened(states: Tensor, longest: int) -> Tensor:
    return functional.adaptive_avg_pool1d(states.T, min(longest, len(states))).T


def _whole(states: Tensor) -> Tokens:
    return Tokens(states, torch.ones(len(states)))


class Narrowing:
    """Projects token and region states on their leading principal components.

    Neighbours are averaged until no sequence is longer than `longest`.
    """

    def __init__(self, posts: Sequence[Evidence], widths: Widths, width: int, longest: int) -> None:
        sample = random.Random(0).sample(posts, min(len(posts), 600))
        texts = [post.text.tuned for post in sample if post.text]
        width = min(width, widths.text, widths.regions)
        self.widths = widths._replace(text=width, regions=width)

        def components(found: list[Tensor], inputs: int) -> Callable[[Tensor], Tensor]:
            rows = torch.cat(found or [torch.eye(inputs)]).float()
            variances, axes = torch.linalg.eigh(rows.T.cov())
            centre, scaled = rows.mean(0), axes[:, -width:] / variances[-width:].mean().sqrt()
            return lambda states: _shortened((states.float() - centre) @ scaled, longest)

        self.text = components(texts, widths.text)
        self.caption = components([p.caption.states for p in sample if p.caption], widths.text)
        self.regions = components([p.image.regions for p in sample if p.image], widths.regions)

    def __call__(self, post: Evidence) -> Evidence:
        text, image, caption = post.text, post.image, post.caption
        if text:
            states = self.text(text.tuned)
            text = text._replace(tokens=_whole(states), tuned=states)
        return Evidence(
            text,
            image and image._replace(regions=self.regions(image.regions)),
            caption and _whole(self.caption(caption.states)),
            post.comments,
        )


class Split(NamedTuple):
    rows: Sequence[PostRow]
    batches: list[tuple[list[int], Batch]]

    @property
    def fake(self) -> Tensor:
        return torch.tensor([row.fake for row in self.rows])

    def logits(self, network: Network) -> Tensor:
        found = torch.zeros(sum(len(indices) for indices, _ in self.batches))
        for indices, batch in self.batches:
            found[indices] = network.logits(batch).cpu()
        return found

    def auroc(self, logits: Tensor) -> float:
        return mean(source_aurocs(self.rows, logits).values())

    def figures(self, logits: Tensor) -> Figures:
        by_class = precision_recall_fscore_support(
            self.fake, logits > 0, labels=[True, False], zero_division=0
        )
        detail = {
            f"{label}_{name}": float(value)
            for name, pair in zip(("precision", "recall", "f1"), by_class, strict=False)
            for label, value in zip(("fake", "real"), pair, strict=True)
        }
        return scores(self.fake, logits > 0) | {"group_auroc": self.auroc(logits)} | detail


class Bench:
    """One set of posts, batched once for every trial on it."""

    def __init__(
        self,
        run: Run,
        rows: Sequence[PostRow],
        width: int = SMALL_INPUT,
        longest: int = 512,
    ) -> None:
        torch.manual_seed(0)
        self.device = run.model.encoders.device
        train, val, test = (in_split(rows, split) for split in SPLITS)
        train = random.Random(0).sample(train, min(MOST_POSTS, len(train)))
        posts = run.evidence(train, tuned=False)
        self.narrow = Narrowing(posts, run.model.widths, width, longest)
        pairs = [(p.text.aligned, p.image.aligned) for p in posts if p.text and p.image]
        self.aligned = [torch.stack(side) for side in zip(*pairs, strict=True)]
        self.train = self.batched(train, posts)
        self.val, self.test = (
            self.batched(each, run.evidence(each, tuned=False)) for each in (val, test)
        )
        draws = expected_draws(train, story_weights(train))
        self.weights = draws / draws.mean()

    def batched(self, rows: Sequence[PostRow], posts: Sequence[Evidence]) -> Split:
        narrow = [self.narrow(post) for post in posts]
        order = batches_by_length([work(post) for post in narrow], BATCH) if posts else []
        batches = (collate([narrow[n] for n in indices], self.narrow.widths) for indices in order)
        return Split(
            rows, [(i, batch.to(self.device)) for i, batch in zip(order, batches, strict=True)]
        )

    def train_network(
        self,
        build: Callable[[Widths], Network],
        seed: int,
        epochs: int,
        each_epoch: Callable[[Network], None] = lambda network: None,
        rate: float = RATE,
    ) -> Network:
        random.seed(seed)
        torch.manual_seed(seed)
        network = build(self.narrow.widths)
        if isinstance(network, Variant) and self.aligned:
            network.measure_aligned(*self.aligned)
        network.to(self.device)
        fake, weights = self.train.fake.float().to(self.device), self.weights.to(self.device)

        def loss(step: tuple[list[int], Batch]) -> Tensor:
            indices, batch = step
            return (network.loss(batch, fake[indices]) * weights[indices]).mean()

        def validate() -> float:
            each_epoch(network)
            return self.val.auroc(self.val.logits(network))

        def steps() -> list[tuple[list[int], Batch]]:
            return random.sample(self.train.batches, len(self.train.batches))

        fit("trial", network, steps, loss, validate, epochs=epochs, rate=rate)
        return network

    def trial(self, build: Callable[[Widths], Network], seed: int, epochs: int) -> Figures:
        return self.test.figures(self.test.logits(self.train_network(build, seed, epochs)))


def over_seeds(trials: Sequence[Figures]) -> dict[str, Any]:
    """The mean of each figure, and under `spread` the standard deviation of the main ones."""
    means = {name: mean(trial[name] for trial in trials) for name in trials[0]}
    main = ("accuracy", "macro_f1", "group_auroc")
    return means | {"spread": {name: pstdev(trial[name] for trial in trials) for name in main}}
