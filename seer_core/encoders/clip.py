"""CLIP through open_clip: w^c and v^c as published."""

from collections.abc import Sequence

import torch
from PIL import Image
from torch import Tensor

from seer_core.runtime.catalogue import CLIP
from seer_core.runtime.hub import fetching, hub_locator


class Clip:
    def __init__(self, name: str, device: torch.device) -> None:
        # Importing open_clip takes seconds, and the shipped checkpoint runs without it.
        import open_clip

        self.name, self.device = name, device
        with fetching(name):
            locator, weights = (CLIP, "openai") if name == CLIP else (hub_locator(name), None)
            model, self.preprocess = open_clip.create_model_from_pretrained(
                locator, weights, device=device
            )
            self.tokenize = open_clip.get_tokenizer(locator)
        self.model = model.eval().requires_grad_(False)
        self.width: int = self.embed_texts([""]).shape[-1]

    def embed_texts(self, texts: Sequence[str]) -> Tensor:
        tokens = self.tokenize(list(texts)).to(self.device)
        return self.model.encode_text(tokens, normalize=True).float().cpu()

    def embed_images(self, images: Sequence[Image.Image]) -> Tensor:
        pixels = torch.stack([self.preprocess(image) for image in images]).to(self.device)
        return self.model.encode_image(pixels, normalize=True).float().cpu()
