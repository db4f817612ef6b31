"""The pretrained models that SEER knows by name, and what each costs to download."""

from typing import NamedTuple

BUILT_IN, NO_CAPTIONER = "built-in", "none"
# open_clip's name for the architecture of OpenAI's ViT-B/16.
CLIP = "ViT-B-16-quickgelu"
SMOLVLM = "HuggingFaceTB/SmolVLM-500M-Instruct"
MPNET = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CHINESE_BERT = "google-bert/bert-base-chinese"
SWIN = "microsoft/swin-tiny-patch4-window7-224"


class Pinned(NamedTuple):
    """Exactly these files are fetched, so that a change on the hub cannot change a result."""

    repository: str
    revision: str
    megabytes: int
    files: tuple[str, ...]


_MODEL = ("config.json", "model.safetensors")
_READER = (*_MODEL, "tokenizer.json", "tokenizer_config.json")
PINNED = {
    MPNET: Pinned(
        MPNET,
        "4328cf26390c98c5e3c738b4460a05b95f4911f5",
        1120,
        (*_READER, "special_tokens_map.json"),
    ),
    MINILM: Pinned(
        MINILM,
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        480,
        (*_READER, "special_tokens_map.json"),
    ),
    CHINESE_BERT: Pinned(
        CHINESE_BERT, "8f23c25b06e129b6c986331a13d8d025a92cf0ea", 410, (*_READER, "vocab.txt")
    ),
    SWIN: Pinned(SWIN, "d00d478bfaf1f417d34a1186673ad4b4be264c51", 110, _MODEL),
    CLIP: Pinned(
        "timm/vit_base_patch16_clip_224.openai",
        "977e3dd0ec55ab8da155f2fbeb6b5f54948b6e3d",
        600,
        ("open_clip_config.json", "open_clip_model.safetensors"),
    ),
    SMOLVLM: Pinned(SMOLVLM, "753c1752602b5e739af7a7fa6947a635051897a3", 1020, _READER),
    # Checkpoints of formats 1 and 2 read it.
    "facebook/dinov2-small": Pinned(
        "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", 90, _MODEL
    ),
}


class Listing(NamedTuple):
    """A model that users can switch on beside a checkpoint."""

    model: str
    title: str
    download: str


CAPTIONERS = {
    "blip": Listing("Salesforce/blip-image-captioning-base", "BLIP", "1 GB"),
    "blip2": Listing("Salesforce/blip2-opt-2.7b", "BLIP-2", "15 GB"),
}
THETA_MODELS = {"clip": Listing(CLIP, "CLIP ViT-B/16", "600 MB")}
TITLES = {SMOLVLM: "SmolVLM-500M"} | {
    each.model: each.title for each in (*CAPTIONERS.values(), *THETA_MODELS.values())
}


def model_for(choice: str, listed: dict[str, Listing]) -> str:
    """`choice` is a short name, a hub id or a folder."""
    return listed[choice].model if choice in listed else choice


def title_of(model: str) -> str:
    return TITLES.get(model, model)
