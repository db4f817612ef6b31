"""A grounded caption: short, and composed only of things that recognisers see."""

from collections.abc import Mapping, Sequence

from torch import Tensor, nn

from seer_core.legacy.concepts import CONCEPTS, Concept, Slot
from seer_core.network.layers import Standardise

NOTHING_RECOGNISED = "An unrecognised scene"
MOST_THINGS = 3
# ImageNet's classifier must pick one of its classes even when none is there.
SURE_CLASS = 0.9
# Where a near miss would misdescribe someone, "a person" or "people" is said instead.
SENSITIVE, SURE_SENSITIVE = {"a man", "a woman", "police", "soldiers", "a gun"}, 0.8
# These have no setting: a map that shows the sea is not "by the water".
FLAT_KINDS = {"a screenshot", "a map", "a poster", "a document"}
# ImageNet's classes of dog and cat breeds. The species is recognised; a breed is a guess.
BREEDS = {*range(151, 269), *range(281, 286)}


class GroundedCaptioner(nn.Module):
    def __init__(self, pooled_width: int, class_names: Sequence[str]) -> None:
        super().__init__()
        self.class_names = class_names
        self.standardise = Standardise(pooled_width)
        self.recognise = nn.Sequential(
            nn.Dropout(0.3),
            nn.Linear(pooled_width, 512),
            nn.GELU(),
            nn.Dropout(0.3),
            nn.Linear(512, len(CONCEPTS)),
        )

    def forward(self, pooled: Tensor) -> Tensor:
        """For each concept, the log-odds that a caption would name it."""
        return self.recognise(self.standardise(pooled))

    def describe(self, pooled: Tensor, classes: Tensor, threshold: float) -> str:
        chances = zip(CONCEPTS, self(pooled).sigmoid().tolist(), strict=True)
        seen = {
            concept: chance
            for concept, chance in chances
            if chance >= max(threshold, SURE_SENSITIVE if concept.phrase in SENSITIVE else 0)
        }
        best = int(classes.argmax())
        sure = classes[best] >= SURE_CLASS and best not in BREEDS
        return compose(seen, self.class_names[best] if sure else None)


def compose(seen: Mapping[Concept, float], object_name: str | None = None) -> str:
    def phrases(slot: Slot, most: int = 1) -> list[str]:
        ranked = sorted((c for c in seen if c.slot == slot), key=lambda concept: -seen[concept])
        return [concept.phrase for concept in ranked[:most]]

    people = [c.phrase for c in CONCEPTS if c.slot == "people" and c in seen][:1]
    kind, things = phrases("kind"), phrases("thing", MOST_THINGS)
    if object_name and not kind and not any(concept.named_in(object_name) for concept in seen):
        things.insert(0, f"{'an' if object_name[0].lower() in 'aeiou' else 'a'} {object_name}")

    subjects = people + things[:MOST_THINGS]
    where = [] if FLAT_KINDS.intersection(kind) else phrases("place") + phrases("time")
    setting = where + phrases("writing")
    listed = " and ".join(filter(None, [", ".join(subjects[:-1]), *subjects[-1:]]))
    opening = " of ".join(filter(None, [*kind, listed]))
    if not opening and not setting:
        return NOTHING_RECOGNISED
    caption = " ".join([opening or ("a scene" if where else "an image"), *setting])
    return caption[0].upper() + caption[1:]
