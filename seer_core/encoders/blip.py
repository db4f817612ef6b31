"""Captions from BLIP or BLIP-2, through transformers."""

from collections.abc import Sequence

import torch
import transformers
from PIL import Image

from seer_core.runtime.catalogue import title_of
from seer_core.runtime.hub import fetching, load_frozen

MAX_CAPTION_TOKENS = 30


class Blip:
    def __init__(self, name: str, device: torch.device) -> None:
        self.title = title_of(name)
        with fetching(name):
            self.processor = transformers.AutoProcessor.from_pretrained(
                name, trust_remote_code=False
            )
        model = load_frozen(transformers.AutoModelForImageTextToText, name)
        # BLIP-2 needs 15 GB of memory in fp32 and half of that in bfloat16.
        dtype = torch.bfloat16 if model.config.model_type == "blip-2" else torch.float32
        self.model = model.to(device, dtype)

    def describe(self, pictures: Sequence[Image.Image]) -> list[str]:
        inputs = self.processor(images=list(pictures), return_tensors="pt")
        tokens = self.model.generate(
            **inputs.to(self.model.device, self.model.dtype),
            max_new_tokens=MAX_CAPTION_TOKENS,
            do_sample=False,
        )
        captions = self.processor.batch_decode(tokens, skip_special_tokens=True)
        return [caption.strip() for caption in captions]
