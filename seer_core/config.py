"""What a checkpoint records about itself."""

from pydantic import BaseModel, ConfigDict, Field, ValidationError


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class EncoderConfig(Settings):
    """Hub ids or folders."""

    text: str
    max_tokens: int = Field(gt=2)
    tuned_layers: int = Field(ge=0)
    regions: str
    clip: str = Field(description="an open_clip model with a ViT and a causal text tower")
    captioner: str | None = None
    objects: str | None = Field(default=None, description="a VGG, beside CLIP, for image emotion")
    segmenter: str | None = None
    chinese: str | None = Field(default=None, description="a second BERT, for Chinese text")
    chinese_layers: int = Field(default=8, gt=0, description="how many of its layers are run")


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
    blend: list[list[float]] = Field(
        default=[],
        description="weights of the opinions for each source, then for posts without text",
    )
    decisive: float = Field(default=1.0, ge=0.5, le=1, description="least confidence for a verdict")
    theta: Spread = Spread()
    lexicon: dict[str, dict[str, float]] = {}


class ModelConfig(Settings):
    preset: str
    encoders: EncoderConfig
    network: NetworkConfig = NetworkConfig()
    neutral_identity: bool = Field(default=True, description="see identity.py")
    picture_probe: bool = True
    text_probe: bool = Field(default=False, description="on the text encoder's summary")
    trained_on: list[str] = []
    fitted: Fitted = Fitted()


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
