"""Results as plain data. docs/api.md describes every field."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from seer_core.errors import InputError

Verdict = Literal["likely_real", "unclear", "likely_fake"]
VERDICT_WORDS: dict[Verdict, str] = {
    "likely_real": "Likely real",
    "unclear": "Unclear",
    "likely_fake": "Likely fake",
}
SIGNAL_WORDS = {
    "claim": "Makes a checkable claim",
    "refutes": "Refutes a claim",
    "pressure": "Presses readers to share",
    "cure": "Promises a miracle cure",
    "cover_up": "Alleges a cover-up",
    "asks": "Asks for money or credentials",
}
# Chances that the picture was swapped.
CLOSE, UNRELATED = 0.5, 0.8
MOSTLY_BASE_RATE = "This chance rests on the share of fakes that you expect, more than on the post."


def verdict_for(p_fake: float, decisive: float) -> Verdict:
    if p_fake >= decisive:
        return "likely_fake"
    return "likely_real" if p_fake <= 1 - decisive else "unclear"


def check_base_rate(base_rate: float) -> None:
    if not isinstance(base_rate, int | float) or not 0 < base_rate < 1:
        raise InputError("The expected share of fakes must be above 0 and below 1.")


def rebased(p_fake: float, old_rate: float, new_rate: float) -> float:
    """Bayes' rule: the same evidence, met where another share of posts is fake."""
    fake, real = p_fake * new_rate / old_rate, (1 - p_fake) * (1 - new_rate) / (1 - old_rate)
    return fake / (fake + real)


@dataclass(frozen=True)
class Emotion:
    positivity: float
    categories: dict[str, float]


@dataclass(frozen=True)
class ImageEmotion(Emotion):
    valence: float
    arousal: float


@dataclass(frozen=True)
class Emotions:
    text: Emotion | None
    caption: Emotion | None
    image: ImageEmotion | None
    comments: Emotion | None
    overall: float
    gap: float | None

    def by_part(self) -> list[tuple[str, Emotion]]:
        """The parts that the post has, by name."""
        return [(name, part) for name, part in vars(self).items() if isinstance(part, Emotion)]


@dataclass(frozen=True)
class Prior:
    p_real: float
    alpha: float
    beta: float
    text_share: float


@dataclass(frozen=True)
class Fit:
    """Where θ falls among validation pairs: the share of each kind that scores lower."""

    above_matching: float
    above_random: float
    # None under a checkpoint of format 1 or 2.
    swapped: float | None = None  # the chance that the picture is not this text's
    depicts: float | None = None  # the chance that it is no screenshot, logo or blank

    @property
    def close(self) -> bool:
        return self.above_random >= 0.9 if self.swapped is None else self.swapped <= CLOSE

    @property
    def comparable(self) -> bool:
        return self.depicts is None or self.depicts >= 0.5

    @property
    def unrelated(self) -> bool:
        if self.swapped is None:
            return self.above_random < 0.9 and self.above_matching <= 0.15
        return self.comparable and self.swapped >= UNRELATED


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    p_fake: float
    decisive: float
    familiarity: float
    caption: str | None
    caption_model: str | None
    theta: float | None
    theta_model: str | None
    fit: Fit | None
    emotion: Emotions
    prior: Prior
    notices: list[str]
    base_rate: float = 0.5
    signals: list[str] = field(default_factory=list)  # keys of SIGNAL_WORDS

    @property
    def p_fake_by_tone(self) -> float:
        return rebased(1 - self.prior.p_real, 0.5, self.base_rate)

    def expecting(self, base_rate: float) -> "Report":
        """This report where `base_rate` of posts are fake. The rate alone makes no verdict."""
        check_base_rate(base_rate)
        if base_rate == self.base_rate:
            return self
        p_fake, even = (rebased(self.p_fake, self.base_rate, rate) for rate in (base_rate, 0.5))
        verdict = verdict_for(p_fake, self.decisive)
        notices = [notice for notice in self.notices if notice != MOSTLY_BASE_RATE]
        if verdict not in ("unclear", verdict_for(even, self.decisive)):
            verdict, notices = "unclear", [*notices, MOSTLY_BASE_RATE]
        return replace(self, verdict=verdict, p_fake=p_fake, notices=notices, base_rate=base_rate)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class WordScore:
    start: int
    end: int
    score: float


@dataclass(frozen=True)
class Explanation:
    """Scores are in log-odds; positive ones push toward fake."""

    words: list[WordScore]
    image: list[list[float]] | None
    sources: dict[str, float]
    logit: float
    baseline_logit: float
    gap: float  # what the source scores leave of logit - baseline_logit
    method: str
    mismatch: float = 0.0  # from whether the picture belongs; half is in text and half in image

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
