"""What a checkpoint records about itself."""

from pydantic import BaseModel, ConfigDict, Field, ValidationError


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class EncoderConfig(Settings):
    """Hub ids or folders."""

    text: str
    max_tokens: int = Field(gt=2)
    tuned_layers: int = Field(ge=0)
    tuned_rank: int = Field(default=32, gt=0, description="of the change to each tuned layer")
    regions: str
    clip: str = Field(description="an open_clip model with a ViT and a causal text tower")
    captioner: str | None = None
    objects: str | None = Field(default=None, description="a VGG, beside CLIP, for image emotion")
    segmenter: str | None = None


class NetworkConfig(Settings):
    width: int = Field(default=128, gt=0)
    heads: int = Field(default=8, gt=0)
    experts: int = Field(default=10, gt=0, description="k")
    expert_width: int = Field(default=16, gt=0, description="LSTM states in each direction")
    text_share: float = Field(default=0.75, ge=0, le=1, description="λ of eq. 7")
    dropout: float = Field(default=0.1, ge=0, lt=1)


class Spread(Settings):
    """Percentiles 0, 5, ... 100 of θ on validation pairs."""

    matching: list[float] = []
    random: list[float] = []


class Fitted(Settings):
    """Values estimated from data, kept out of the weights file, where fp16 would round them."""

    alpha: float = Field(default=0.5, gt=0, lt=1)
    beta: float = Field(default=0.5, gt=0, lt=1)
    weights: dict[str, float] = Field(default={}, description="of each opinion that has a say")
    offset: float = Field(default=0.0, description="added to the log-odds of a post with text")
    languages: list[str] = Field(default=[], description="those in which a verdict is given")
    signals: dict[str, float] = Field(default={}, description="the log-odds that show each")
    no_claim: float | None = Field(default=None, description="log-odds of a claim, too low for one")
    decisive: float = Field(default=1.0, ge=0.5, le=1, description="least confidence for a verdict")
    theta: Spread = Spread()
    lexicon: dict[str, dict[str, float]] = {}


class ModelConfig(Settings):
    preset: str
    encoders: EncoderConfig
    network: NetworkConfig = NetworkConfig()
    adapted: bool = Field(default=False, description="whether it has a team's linear opinions")
    trained_on: list[str] = []
    left_out: list[str] = Field(default=[], description="sources whose val rows calibrated it")
    fitted: Fitted = Fitted()


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc'])) or 'its top level'}: {problem['msg']}"
