"""Fit the bridge by which other languages reach CLIP's space, on English texts alone."""

import torch

from seer_core.errors import InputError
from seer_core.network.layers import unit
from seer_core.pipeline.bridge import ILLEGIBLE, LEGIBLE
from training.rows import in_split
from training.run import Run

PENALTY, ANCHOR_PENALTY = 1.0, 1e-3
# About the θ that CLIP's own tower gives a random pair.
RANDOM_THETA = 0.2


def train_bridge(run: Run) -> None:
    """No pairing of a text with a picture is learned here, and no label."""
    bridge = run.model.bridge
    posts = [row for row in in_split(run.data.posts, "train") if row.image and row.text]
    captions = in_split(run.data.captions, "train")
    if not posts and not captions:
        raise InputError("Training needs train posts with pictures, or captions (captions/*.csv).")
    texts = list(dict.fromkeys(row.text for rows in (posts, captions) for row in rows))
    read, sentences = run.clip_texts(texts), unit(run.sentences(texts))
    towers, legible = torch.stack([each for each, _ in read]), torch.tensor([x for _, x in read])
    english, other = legible >= min(LEGIBLE, float(legible.max())), legible <= ILLEGIBLE

    groups = (other if other.any() else english, english)
    bridge.centres.copy_(torch.stack([sentences[group].mean(0) for group in groups]))
    known, wanted = (
        sentences[english] - bridge.centres[1],
        towers[english] - towers[english].mean(0),
    )
    topic = torch.linalg.solve(
        known.T @ known + PENALTY * torch.eye(known.shape[1]), known.T @ wanted
    )

    pictures = run.image_embeddings(
        list(dict.fromkeys(r.image for r in posts or captions if r.image))
    )
    centre, spread = pictures.mean(0), pictures.T @ pictures / len(pictures)
    level = torch.linalg.solve(spread + ANCHOR_PENALTY * torch.eye(len(centre)), centre)
    level /= level @ centre
    bridge.anchor.copy_(RANDOM_THETA * level)
    # No topic may be nearer to the average picture than another.
    bridge.topic.copy_(topic - (topic @ centre).outer(level))
