"""Where θ falls for matching and for random pairs, so that the page can place one value."""

import torch

from training.metrics import pair_similarities
from training.rows import in_split
from training.run import Run

MOST_PAIRS = 2000


def measure_spread(run: Run) -> None:
    """On real posts rather than captions, which fit their images far better than posts do."""
    posts = {
        row.image: row.text
        for row in in_split(run.data.posts, "val")
        if row.image and row.text and not row.fake
    }
    captions = {row.image: row.text for row in in_split(run.data.captions, "val")}
    pairs = list((posts if len(posts) >= 20 else posts | captions).items())[:MOST_PAIRS]
    if len(pairs) < 2:
        return
    paths, texts = zip(*pairs, strict=True)
    matching, random = pair_similarities(
        run.text_embeddings(texts), run.image_embeddings(paths), paths
    )
    levels = torch.linspace(0, 1, 21)
    run.model.record(
        theta={
            "matching": matching.quantile(levels).tolist(),
            "random": random.quantile(levels).tolist(),
        }
    )
