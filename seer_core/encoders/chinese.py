"""A second reading of Chinese text. The small multilingual BERT misses much of its style."""

import regex
import torch
from torch import Tensor

from seer_core.network.batch import Tokens

HAN, OTHER_WORD = regex.compile(r"\p{Han}"), regex.compile(r"[\p{L}--\p{Han}]+", regex.V1)


def is_chinese(text: str) -> bool:
    return len(HAN.findall(text)) > len(OTHER_WORD.findall(text))


def summary(tokens: Tokens) -> Tensor:
    """The mean state, then the start marker's."""
    return torch.cat([tokens.mean(), tokens.states[..., 0, :].float()], -1)
