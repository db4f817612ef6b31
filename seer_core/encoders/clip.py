"""Any open_clip model, with its own preprocessing."""

from collections.abc import Sequence
from functools import cached_property

import torch
from PIL import Image
from torch import Tensor

from seer_core.runtime.hub import fetching, hub_locator


class OpenClip:
    def __init__(self, name: str, device: torch.device) -> None:
        # Importing open_clip takes seconds, and a first message should not wait for it.
        import open_clip

        self.name, self.device = name, device
        with fetching(name):
            locator = hub_locator(name)
            model, self.preprocess = open_clip.create_model_from_pretrained(locator, device=device)
            self.tokenize = open_clip.get_tokenizer(locator)
        self.model = model.eval().requires_grad_(False)

    @cached_property
    def width(self) -> int:
        return self.embed_texts([""]).shape[-1]

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        tokens = self.tokenize(list(texts)).to(self.device)
        return self.model.encode_text(tokens, normalize=True).float().cpu()

    def embed_images(self, images: Sequence[Image.Image]) -> Tensor:
        pixels = torch.stack([self.preprocess(image) for image in images]).to(self.device)
        return self.model.encode_image(pixels, normalize=True).float().cpu()
