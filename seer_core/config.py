"""What a checkpoint records about itself."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

OPINIONS = ("network", "wording", "comments", "style", "picture", "new story")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class EncoderConfig(Settings):
    """Hub ids or folders. Where one is None, a compact part trained with the checkpoint serves."""

    text: str
    max_tokens: int = Field(gt=2)
    tuned_layers: int = Field(ge=0)
    regions: str = "microsoft/swin-tiny-patch4-window7-224"
    objects: str
    object_family: Literal["dinov2", "vgg"]
    segmenter: str | None = None
    clip: str | None = None
    captioner: str | None = None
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
    blend: list[tuple[float, float, float, float, float, float]] = Field(
        default=[], description="weights of OPINIONS for each table, then for posts without text"
    )
    decisive: float = Field(default=1.0, ge=0.5, le=1, description="least confidence for a verdict")
    caption_threshold: float = Field(default=1.0, ge=0, le=1)
    theta: Spread = Spread()
    lexicon: dict[str, dict[str, float]] = {}


class ModelConfig(Settings):
    preset: str
    encoders: EncoderConfig
    network: NetworkConfig = NetworkConfig()
    neutral_identity: bool = Field(default=True, description="see identity.py")
    picture_probe: bool = True
    text_probe: bool = Field(default=False, description="only adapting fits one")
    trained_on: list[str] = []
    fitted: Fitted = Fitted()


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"
