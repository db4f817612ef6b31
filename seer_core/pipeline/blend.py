"""From several opinions on a post to one calibrated log-odds of fake."""

import torch
from torch import Tensor

from seer_core.network.batch import Batch
from seer_core.pipeline.familiarity import Resemblance


def opinions(batch: Batch, network_logit: Tensor) -> Tensor:
    """(batch, 6), in the order of OPINIONS, each 0 where it does not apply.

    The last is 1 for any text. Its weight makes up for the others, which know the fakes that they
    learned from by heart and so lean toward real on a new story.
    """
    has_text, has_image, *_, has_comments = batch.present.unbind(-1)
    columns = [
        network_logit,
        batch.text_wording * has_text,
        batch.comment_wording * has_comments,
        batch.text_style * has_text,
        batch.image_picture * has_image,
        has_text,
    ]
    return torch.stack(columns, -1)


def blended_logit(
    opinions: Tensor, resemblance: Resemblance, weights: Tensor, reliability: Tensor
) -> Tensor:
    """Weigh the opinions as in the tables that the text resembles, and shrink an unfamiliar one."""
    has_text = opinions[..., -1:]
    own = has_text * (resemblance.shares @ weights[:-1]) + (1 - has_text) * weights[-1]
    return resemblance.trust(reliability) * (opinions * own).sum(-1)
