"""A second reading of Chinese text. The small multilingual BERT misses much of its style."""

import regex

HAN, OTHER_WORD = regex.compile(r"\p{Han}"), regex.compile(r"[\p{L}--\p{Han}]+", regex.V1)


def is_chinese(text: str) -> bool:
    return len(HAN.findall(text)) > len(OTHER_WORD.findall(text))
