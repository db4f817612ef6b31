"""From several opinions on a post to one calibrated log-odds of fake."""

from torch import Tensor

from seer_core.pipeline.familiarity import Resemblance


def blended_logit(
    opinions: Tensor, resemblance: Resemblance, weights: Tensor, reliability: Tensor
) -> Tensor:
    """Weigh the opinions as in the sources that the text resembles; shrink an unfamiliar one."""
    has_text = opinions[..., -1:]
    own = has_text * (resemblance.shares @ weights[:-1]) + (1 - has_text) * weights[-1]
    return resemblance.trust(reliability) * (opinions * own).sum(-1)
