"""Captions from SmolVLM."""

from collections.abc import Callable, Sequence
from itertools import compress

import regex
import torch
import transformers
from PIL import Image
from torch import Tensor, nn

from seer_core.encoders.pixels import square, to_pixels, typical_pictures
from seer_core.encoders.smolvlm_parts import Sight, Speech
from seer_core.encoders.trimming import trimmed
from seer_core.runtime.catalogue import title_of
from seer_core.runtime.graphs import graph_of
from seer_core.runtime.hub import load_as_stored, load_tokenizer

BEFORE_IMAGE = "<|im_start|>User:<fake_token_around_image><global-img>"
AFTER_IMAGE = (
    "<fake_token_around_image>Provide a one-sentence caption for the provided image."
    "<end_of_utterance>\nAssistant:"
)
TYPICAL_CAPTIONS = (
    " A smiling woman in an orange suit is sitting beside a flag and a model of a spacecraft.",
    " A red cup of coffee with a spoon sits on a saucer on top of a worn wooden table.",
    " A rocket stands on a launch pad between tall towers, under a dark blue sky at dusk.",
    " A black and white page of a book with a heading and several lines of printed text.",
)
OPENING = " A"
# A name needs a capital letter, so a caption made of these tokens has none.
PLAIN_TOKEN = regex.compile(r" ?(?:[a-z]+|[,.'-]|'s)")
LAST = torch.tensor([-1])
Half = Callable[..., Sequence[Tensor]]


class SmolVlm:
    def __init__(self, name: str, device: torch.device, fast: bool) -> None:
        self.title, self.device = title_of(name), device
        model = load_as_stored(transformers.Idefics3ForConditionalGeneration, name)
        text = model.model.text_model
        text.rotary_emb = type(text.rotary_emb)(text.config)
        self.side: int = model.config.vision_config.image_size
        self.tokenizer = load_tokenizer(name, model.config.text_config.vocab_size)
        self.embeddings: Tensor = model.get_input_embeddings().weight.clone()
        self.pieces = self.tokenizer.decode_batch([[each] for each in range(len(self.embeddings))])
        self.barred = torch.tensor([not PLAIN_TOKEN.fullmatch(piece) for piece in self.pieces])
        sight, speech = Sight(model), Speech(model)
        self.no_past = speech.no_past(1).to(device)
        self.sight: Half
        self.speech: Half
        if fast:
            self._accelerate(sight, speech)
        else:
            self.sight, self.speech = sight.float().to(device), speech.float().to(device)

    @torch.no_grad()
    def describe(self, pictures: Sequence[Image.Image]) -> list[str]:
        """The likeliest plain token at each step, until the full stop or the first doubt."""
        opening = self._embed(self._ids(OPENING))
        prompts = (torch.cat([self._prompt(picture), opening])[None] for picture in pictures)
        begun = [self.speech(prompt, self.no_past, LAST) for prompt in prompts]
        scores = torch.cat([each[0] for each in begun])
        past = torch.cat([each[1] for each in begun], 1)
        drafts: list[list[tuple[str, float]]] = [[(OPENING, 1.0)] for _ in pictures]
        unfinished = drafts
        while True:
            chances, ids = scores[:, 0].cpu().exp().masked_fill(self.barred, -1).max(-1)
            for draft, chance, token in zip(unfinished, chances, ids, strict=True):
                draft.append((self.pieces[token], float(chance)))
            going = [trimmed(draft) is None for draft in unfinished]
            if not any(going):
                return [trimmed(draft) or "" for draft in drafts]
            if not all(going):
                unfinished, past, ids = [*compress(unfinished, going)], past[:, going], ids[going]
            scores, gained = self.speech(self._embed(ids)[:, None], past, LAST)
            past = torch.cat([past, gained], 3)

    def _accelerate(self, sight: Sight, speech: Speech) -> None:
        """The graphs take the place of the modules, whose fp32 weights would fill 2 GB."""
        for module in (*sight.modules(), *speech.modules()):
            if not isinstance(module, nn.Linear) and not any(module.children()):
                module.float()
        threads = torch.get_num_threads()
        blank = torch.zeros(1, 3, self.side, self.side)
        seeing = graph_of(
            sight, (blank,), threads, typical=lambda: (self._pixels(typical_pictures()),)
        )
        self.sight = seeing or sight.float()

        def conversations() -> tuple[Tensor, ...]:
            answers = [self._embed(self._ids(caption)) for caption in TYPICAL_CAPTIONS]
            length = min(map(len, answers))
            states = torch.stack(
                [
                    torch.cat([self._prompt(picture), answer[:length]])
                    for picture, answer in zip(typical_pictures(), answers, strict=True)
                ]
            )
            return states, speech.no_past(len(states)), torch.arange(-length, 0)

        layers, _, groups, _, width = self.no_past.shape
        past = torch.zeros(layers, 2, groups, 4, width)
        example = torch.zeros(2, 3, self.embeddings.shape[1]), past, torch.tensor([2])
        speaking = graph_of(speech, example, threads, [(0, 1), (1, 3), (0,)], conversations)
        self.speech = speaking or speech.float()

    def _pixels(self, pictures: Sequence[Image.Image]) -> Tensor:
        squares = [square(picture, self.side) for picture in pictures]
        return to_pixels(squares, [0.5] * 3, [0.5] * 3).to(self.device)

    def _ids(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False).ids)

    def _embed(self, ids: Sequence[int] | Tensor) -> Tensor:
        return self.embeddings[ids].float().to(self.device)

    def _prompt(self, picture: Image.Image) -> Tensor:
        (image,) = self.sight(self._pixels([picture]))
        before, after = (self._embed(self._ids(text)) for text in (BEFORE_IMAGE, AFTER_IMAGE))
        return torch.cat([before, image[0], after])
