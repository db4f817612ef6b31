"""Everything the grounded captioner can say, and the words that name each thing."""

from typing import Literal, NamedTuple

import regex

Slot = Literal["kind", "people", "thing", "place", "time", "writing"]


class Concept(NamedTuple):
    slot: Slot
    phrase: str
    words: str  # a pattern; a plural "s" is understood

    def named_in(self, caption: str) -> bool:
        return regex.search(rf"\b(?:{self.words})s?\b", caption.lower()) is not None


MAN = "man|guy|gentleman"
WOMAN = "woman|lady"
CHILD = "child|kid|boy|girl|toddler"
CROWD = "crowd|crowded|audience|spectator|large group|protesters"
PEOPLE = (
    "people|men|women|children|kids|boys|girls|guys|ladies|couple|family|friends|adults|players"
    f"|officers|soldiers|firefighters|paramedics|workers|teenagers|students|{CROWD}"
)
PERSON = (
    f"person|someone|{MAN}|{WOMAN}|{CHILD}|{PEOPLE}|baby|infant|adult|teenager|player|rider|officer"
    "|soldier|worker|surfer|skier|snowboarder|skateboarder|climber|biker|cyclist|hiker|swimmer"
)


def _concepts(slot: Slot, phrases: dict[str, str]) -> list[Concept]:
    return [Concept(slot, phrase, words) for phrase, words in phrases.items()]


# Among the people, the first that is recognised is said: they run from specific to general.
CONCEPTS = (
    *_concepts("kind", {
        "a screenshot": "screenshot",
        "a map": "map",
        "a drawing": "cartoon|drawing|illustration|painting|comic",
        "a poster": "poster|graphic|cover|logo",
        "a document": "document|newspaper|page",
        "a collage": "collage",
        "a TV news picture": "tv news",
        "a black and white photo": "black and white (?:photo|portrait)",
    }),
    *_concepts("people", {
        "a crowd": CROWD,
        "police": "police officer|officer|policeman|policemen",
        "soldiers": "soldier",
        "children": "children|kids|boys|girls",
        "people": PEOPLE,
        "a baby": "baby|infant",
        "a child": CHILD,
        "a woman": WOMAN,
        "a man": MAN,
        "a person": PERSON,
    }),
    *_concepts("thing", {
        "a dog": "dog|puppy|puppies",
        "a cat": "cat|kitten",
        "a bird": "bird|duck|seagull|pigeon|owl",
        "a horse": "horse|pony",
        "a snake": "snake",
        "a shark": "shark",
        "an insect": "insect|bug|cockroach|spider|bee|butterfly",
        "a car": "car|suv|taxi|jeep|van",
        "a truck": "truck",
        "a bicycle": "bicycle|bike|cyclist|bicyclist",
        "a motorcycle": "motorcycle|motorbike|dirt bike|motorcyclist",
        "a boat": "boat|ship|canoe|kayak|raft",
        "an airplane": "airplane|plane|jet|airliner",
        "a helicopter": "helicopter",
        "a train": "train|subway",
        "a skateboard": "skateboard|skateboarder|skateboarding",
        "a surfboard": "surfboard|surfer|surfing",
        "a ball": "ball|football|basketball|baseball",
        "a swing": "swing|swinging",
        "a toy": "toy|doll|plush",
        "a guitar": "guitar",
        "a gun": "gun|rifle|pistol|handgun|armed",
        "a flag": "flag",
        "a sign": "sign|banner|placard",
        "a hand": "(?:^a|^two|of a|of two) hand",
        "a statue": "statue|sculpture",
        "a building": "building|house|church|skyscraper",
        "a tower": "tower",
        "a bridge": "bridge",
        "a roller coaster": "coaster",
        "food": "food|cake|pizza|bread|meat|fruit|sandwich|egg",
        "flowers": "flower|blossom",
        "trees": "tree",
        "mountains": "mountain|mountainside",
        "rocks": "rock|rocky|cliff|boulder",
        "clouds": "cloud|cloudy",
        "lightning": "lightning",
        "fire": "fire|flame|burning",
        "smoke": "smoke",
        "fireworks": "firework",
        "flooding": "flood|flooded|floodwater",
        "debris": "debris|rubble|wreckage|garbage|trash",
    }),
    *_concepts("place", {
        "on a street": "street|road|sidewalk|highway|crosswalk",
        "in a city": "city|skyline",
        "in a room": "room|kitchen|office|bathroom|bedroom",
        "on a stage": "stage|concert",
        "in a stadium": "stadium|arena",
        "in a field": "field|meadow",
        "on the grass": "grass|grassy|lawn",
        "in a forest": "forest|woods|wooded",
        "on a beach": "beach|shore",
        "in the snow": "snow|snowy",
        "in a pool": "pool",
        "by the water": "water|lake|river|sea|ocean|wave",
        "at a playground": "playground",
        "on a bed": "bed",
        "under an open sky": "sky",
    }),
    *_concepts("time", {"at night": "night", "at sunset": "sunset|dusk|sunrise"}),
    Concept("writing", "with text", "text"),
)  # fmt: skip
