import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from seer_core.network.attention import multi_head
from seer_core.network.prior import emotion_prior, emotion_weights, overall_positivity
from seer_core.network.seer import Output, seer_loss

chances = st.floats(0.01, 0.99)


def test_attention_is_scaled_dot_product():
    query = torch.tensor([[[2.0, 0, 0, 0]]])
    keys = torch.tensor([[[math.log(3), 0, 0, 0], [0, 0, 0, 0], [9, 9, 9, 9]]])
    values = torch.tensor([[[4.0] * 4, [8.0] * 4, [99.0] * 4]])
    # Scores ln 3 and 0 give weights 3/4 and 1/4; the third key is padding.
    read = multi_head(query, keys, values, torch.tensor([[1.0, 1, 0]]), heads=1)
    assert read.flatten().tolist() == pytest.approx([5] * 4)


@pytest.mark.parametrize(
    ("positivity", "alpha", "beta", "expected"),
    [
        (1, 0.45, 0.3, 0.6),
        (0, 0.45, 0.3, 0.44),
        (0.5, 0.45, 0.3, 0.52),
        (1, 0.65, 0.3, 13 / 19),
        (0, 0.65, 0.3, 1 / 3),
    ],
)
def test_prior_with_the_papers_values(positivity, alpha, beta, expected):
    assert emotion_prior(positivity, alpha, beta) == pytest.approx(expected)


@given(chances, chances, chances)
def test_prior_is_symmetric_between_real_and_fake(positivity, alpha, beta):
    swapped = emotion_prior(positivity, beta, alpha)
    assert emotion_prior(positivity, alpha, beta) + swapped == pytest.approx(1)


def test_lambda_mixes_text_and_caption_and_yields_to_a_lone_one():
    weights = emotion_weights(0.75, torch.tensor([1.0, 1, 0, 0]), torch.tensor([1.0, 0, 1, 0]))
    overall = overall_positivity(weights, torch.full((4,), 0.8), torch.full((4,), 0.4))
    assert overall.tolist() == pytest.approx([0.7, 0.8, 0.4, 0.5])


def test_loss_adds_reasoning_to_classification():
    positive = torch.ones(2)
    output = Output(
        torch.full((2,), math.log(4)),
        torch.zeros(2),
        positive,
        positive,
        positive,
        torch.zeros(2, 0),
    )
    # P(fake) is 0.8 by the classifier and 0.4 by the prior.
    losses = seer_loss(output, torch.tensor([1.0, 0]), alpha=0.45, beta=0.3)
    assert losses.tolist() == pytest.approx([-math.log(0.8 * 0.4), -math.log(0.2 * 0.6)])
