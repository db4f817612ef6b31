"""SEER's table I, the ablations of tables II-IV, and figures 3-5."""

import random
from functools import cache, partial
from typing import Any

import torch
from sklearn.manifold import TSNE

from seer_core.config import NetworkConfig
from training.rows import by_source
from training.run import Run
from training.sampling import group_weights
from training.studies.memory import Memory
from training.studies.published import SETTINGS
from training.studies.trial import BRIEF, SMALL, Bench, Figures, Network
from training.studies.variants import ABLATIONS, Variant

# Fakeddit is added because, unlike our copy of Weibo, all its posts have a picture.
EPOCHS = {"weibo": 4, "twitter": 4, "fakeddit": 5}
TEXT_SHARES, EXPERT_COUNTS = (0, 0.25, 0.5, 0.75, 1), (1, 5, 10, 15, 20)
AUTHORS_EPOCHS = 30
WIDE, WIDE_INPUT, WIDE_EPOCHS = NetworkConfig(width=64, heads=4, expert_width=4), 384, 4
PLOTTED_POSTS = 300


def variant(
    source: str, name: str = "SEER", config: NetworkConfig = SMALL, **changes: Any
) -> "partial[Variant]":
    text_share, alpha, beta = SETTINGS.get(source, SETTINGS["weibo"])
    changed = config.model_copy(update={"text_share": text_share, **changes})
    return partial(Variant, changed, name=name, prior=(alpha, beta))


def table_one(run: Run, memory: Memory) -> dict[str, Any]:
    sources, results = by_source(run.data.posts), {}
    if "weibo" in sources:
        results["weibo"] = memory.once("table I weibo", partial(_weibo, run))
    if "twitter" in sources:
        bench = cache(lambda: Bench(run, sources["twitter"]))
        trials = memory.seeded("table I twitter", lambda seed: _twitter(bench(), seed))
        results["twitter"] = {"SEER": trials}
    return results


def _weibo(run: Run) -> dict[str, Any]:
    rows = by_source(run.data.posts)["weibo"]
    bench = Bench(run, rows, WIDE_INPUT)
    network = bench.train_network(variant("weibo", config=WIDE), 0, WIDE_EPOCHS, rate=1e-3)
    return {
        "SEER": bench.test.figures(bench.test.logits(network)),
        "features": feature_plot(bench, network),
    }


def _twitter(bench: Bench, seed: int) -> Figures:
    by_epoch = []

    def peek(network: Network) -> None:
        by_epoch.append(bench.test.figures(bench.test.logits(network))["accuracy"])

    network = bench.train_network(variant("twitter"), seed, AUTHORS_EPOCHS, peek)
    logits, rows = bench.test.logits(network), bench.test.rows
    right, weights = ((logits > 0) == bench.test.fake).float(), group_weights(rows)
    # One picture is on four test posts in ten, so a single miss decides the accuracy.
    largest = weights == weights.min()
    return bench.test.figures(logits) | {
        "best_epoch_on_test": max(by_epoch),
        "accuracy_by_picture": float(right @ weights / weights.sum()),
        "share_of_commonest_picture": float(largest.float().mean()),
        "accuracy_on_commonest_picture": float(right[largest].mean()),
    }


def feature_plot(bench: Bench, network: Network) -> dict[str, Any]:
    """Figure 5: t-SNE of a sample of test posts, by the parts of M_all."""
    seen = [network(batch).features for _, batch in bench.test.batches]
    order = [index for indices, _ in bench.test.batches for index in indices]
    sample = random.Random(0).sample(range(len(order)), min(PLOTTED_POSTS, len(order)))
    everything = torch.cat(seen).cpu()[sample]
    text, _, emotion, _, _ = everything.chunk(5, -1)
    embed = TSNE(perplexity=min(30, len(sample) / 4), random_state=0).fit_transform
    parts = {"text": text, "emotion": emotion, "all": everything}
    return {
        "fake": bench.test.fake[order][sample].int().tolist(),
        "points": {name: embed(x.numpy()).T.round(1).tolist() for name, x in parts.items()},
    }


def ablations(run: Run, memory: Memory) -> dict[str, Any]:
    present = by_source(run.data.posts)
    return {source: _ablate(run, memory, source) for source in EPOCHS if source in present}


def _ablate(run: Run, memory: Memory, source: str) -> dict[str, Any]:
    bench = cache(lambda: Bench(run, by_source(run.data.posts)[source], **BRIEF))

    def measure(name: str = "SEER", **changes: Any) -> dict[str, Any]:
        build = variant(source, name, **changes)
        # A sweep passes through the default settings, which are then not trained again.
        key = f"{source} {name} {build.args}"
        return memory.seeded(key, lambda seed: bench().trial(build, seed, EPOCHS[source]))

    results = {"variants": {name: measure(name) for name in ABLATIONS}}
    if source in SETTINGS:
        results["text_share"] = {str(x): measure(text_share=float(x)) for x in TEXT_SHARES}
        results["experts"] = {str(count): measure(experts=count) for count in EXPERT_COUNTS}
    return results
