"""The papers' large models that users can switch on, and what each costs to download."""

from typing import NamedTuple

BUILT_IN = "built-in"


class Listing(NamedTuple):
    model: str
    title: str
    download: str


CAPTIONERS = {
    "blip": Listing("Salesforce/blip-image-captioning-base", "BLIP", "1 GB"),
    "blip2": Listing("Salesforce/blip2-opt-2.7b", "BLIP-2", "15 GB"),
}
# open_clip's name for the architecture of OpenAI's ViT-B/16.
CLIP = "ViT-B-16-quickgelu"
THETA_MODELS = {"clip": Listing(CLIP, "CLIP ViT-B/16", "600 MB")}


def title_of(model: str) -> str:
    offers = (*CAPTIONERS.values(), *THETA_MODELS.values())
    return next((offer.title for offer in offers if offer.model == model), model)


# What the shipped checkpoint's first run fetches.
DOWNLOADS = {
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": "470 MB",
    "google-bert/bert-base-chinese": "410 MB",
    "microsoft/swin-tiny-patch4-window7-224": "110 MB",
    "facebook/dinov2-small": "90 MB",
}
