"""What only checkpoints of formats 1 and 2 need, for inference. Only the loader imports it."""

from seer_core.legacy.config import LegacyConfig, read_config
from seer_core.legacy.encoders import LegacyEncoders
from seer_core.legacy.model import LegacyModel

__all__ = ["LegacyConfig", "LegacyEncoders", "LegacyModel", "read_config"]
