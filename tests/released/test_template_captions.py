import pytest

from seer_core.legacy.captioner import compose
from seer_core.legacy.concepts import CONCEPTS

BY_PHRASE = {concept.phrase: concept for concept in CONCEPTS}


@pytest.mark.parametrize(
    ("phrases", "object_name", "expected"),
    [
        ([], None, "An unrecognised scene"),
        (["at night"], None, "A scene at night"),
        (["a screenshot", "with text"], "web site", "A screenshot with text"),
        (
            ["a person", "people", "a crowd", "a flag", "on a street"],
            None,
            "A crowd and a flag on a street",
        ),
        (["a drawing", "a man", "a dog", "a car"], None, "A drawing of a man, a dog and a car"),
        (["by the water"], "alligator", "An alligator by the water"),
        (["an airplane"], "airliner", "An airplane"),
    ],
)
def test_captions_are_composed_from_what_was_seen(phrases, object_name, expected):
    assert compose({BY_PHRASE[phrase]: 0.9 for phrase in phrases}, object_name) == expected


def test_concepts_match_whole_words():
    assert BY_PHRASE["a cat"].named_in("Two cats sleep")
    assert not BY_PHRASE["a cat"].named_in("a cathedral")
    assert not BY_PHRASE["a man"].named_in("a woman")
