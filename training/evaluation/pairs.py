"""How well θ and the verdict tell a text's own picture from another."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from seer_core.network.fusion import similarity
from seer_core.report import Fit
from training.metrics import auroc, pair_similarities
from training.plain_pictures import blank, logo, screenshot
from training.rows import PostRow, by_source, grouped, in_split
from training.run import Run
from training.sampling import sampled_photos

RISE = 0.02
PLAIN_PICTURES = 30
# With fewer true pairs than this in a split, a source is also measured on all of its pictures.
FEW_PICTURES = 10


def true_pairs(run: Run, split: str) -> dict[str, list[PostRow]]:
    """One real post for each picture of each source."""
    real = [row for row in in_split(run.data.posts, split) if not row.fake]
    return {
        source: _one_each(rows)
        for source, rows in by_source(real).items()
        if len(_one_each(rows)) > 1
    }


def _one_each(rows: Sequence[PostRow]) -> list[PostRow]:
    return list({row.image: row for row in rows if row.image and row.text}.values())


def _by_caption(run: Run, rows: Sequence[PostRow]) -> tuple[Tensor, Tensor]:
    """The baseline needs no CLIP: it compares the text with the picture's caption."""
    captions = run.captions([row.image for row in rows if row.image])
    return run.sentences([row.text for row in rows]), run.sentences(captions)


def theta(run: Run, split: str) -> dict[str, dict[str, float]]:
    sets = true_pairs(run, split)
    for source in [source for source, rows in sets.items() if len(rows) < FEW_PICTURES]:
        rows = by_source(run.data.posts)[source]
        sets[f"{source}, real and fake"] = _one_each(in_split(rows, split))
        sets[f"{source}, every split"] = _one_each(rows)
    for source, captions in by_source(in_split(run.data.captions, split)).items():
        photos = sampled_photos(captions)
        sets[source] = [PostRow(source, split, r.text, r.image, (), False, "") for r in photos]

    results: dict[str, dict[str, float]] = {}
    for source, rows in sets.items():
        pair, paths = run.pair_embeddings(rows), [row.image for row in rows]
        results[source] = {
            "images": len(rows),
            "auroc": auroc(*pair_similarities(*pair, paths)),
            "called_unrelated": _unrelated(run, *pair),
        }
        if all(row.split == split for row in rows):
            baseline = pair_similarities(*_by_caption(run, rows), paths)
            results[source]["by_caption_auroc"] = auroc(*baseline)
    return results


def _unrelated(run: Run, w_c: Tensor, v_c: Tensor) -> float:
    pairing = run.model.mismatch(w_c, v_c)
    chances = zip(pairing.swapped.tolist(), pairing.depicts.tolist(), strict=True)
    return sum(Fit(0, 0, *each).unrelated for each in chances) / len(w_c)


def kinds_of_misuse(run: Run, split: str) -> dict[str, dict[str, float]]:
    """AUROC of true pairs against each of VERITE's two kinds of fake."""
    rows = [row for row in in_split(run.data.posts, split) if row.image and row.text]
    results = {}
    for alike in by_source(rows).values():
        kinds = grouped(alike, lambda row: row.source_label)
        for kind in sorted({"out-of-context", "miscaptioned"} & kinds.keys()):
            both, count = kinds["true"] + kinds[kind], len(kinds["true"])
            scores = {
                "theta": -similarity(*run.pair_embeddings(both)),
                "by_caption": -similarity(*_by_caption(run, both)),
                "mismatch": run.model.mismatch(*run.pair_embeddings(both)).push,
                "p_fake": run.logits(both),
            }
            results[kind] = {name: auroc(x[count:], x[:count]) for name, x in scores.items()}
    return results


def swapped_pictures(run: Run, split: str) -> dict[str, dict[str, Any]]:
    """Real posts, each given the picture of a random post of any source."""
    chance, sets = random.Random(0), true_pairs(run, split)
    pictures = sorted({row.image for row in in_split(run.data.posts, split) if row.image})
    rises = {}
    for source, rows in sets.items():
        others = [
            replace(r, image=chance.choice([p for p in pictures if p != r.image])) for r in rows
        ]
        before, after = (run.logits(each).sigmoid() for each in (rows, others))
        depicts = run.model.mismatch(*run.pair_embeddings(others)).depicts
        rises[source] = torch.stack([after - before, depicts])
    if rises:
        rises["all"] = torch.cat(list(rises.values()), 1)
    return {
        source: {
            "posts": len(rise),
            "rose": float((rise > RISE).float().mean()),
            "rose_given_a_scene": float((rise[depicts >= 0.5] > RISE).float().mean()),
            "mean_rise": float(rise.mean()),
        }
        for source, (rise, depicts) in rises.items()
    }


def plain_pictures(run: Run, split: str) -> dict[str, dict[str, float]]:
    """Real posts with a drawn screenshot of their text, a logo or a blank in place of a picture."""
    chance = random.Random(2)
    pool = [row.text for rows in true_pairs(run, split).values() for row in rows]
    texts = chance.sample(pool, min(PLAIN_PICTURES, len(pool)))
    results = {}
    for draw in (screenshot, logo, blank) if texts else ():
        pair = run.text_embeddings(texts), run.image_embeddings([draw(t, chance) for t in texts])
        results[draw.__name__] = {
            "posts": len(texts),
            "called_unrelated": _unrelated(run, *pair),
            "mean_push": float(run.model.mismatch(*pair).push.mean()),
        }
    return results
