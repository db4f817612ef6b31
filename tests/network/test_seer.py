from dataclasses import replace

import pytest
import torch

from seer_core.config import NetworkConfig
from seer_core.network.batch import (
    SOURCES,
    CommentEvidence,
    Evidence,
    ImageEvidence,
    TextEvidence,
    Tokens,
    Widths,
    collate,
)
from seer_core.network.experts import Experts
from seer_core.network.layers import Stream
from seer_core.network.seer import Seer, seer_loss

CONFIG = NetworkConfig(width=16, heads=2, experts=3, expert_width=4)
WIDTHS = Widths(text=12, regions=10, aligned=6, text_emotion=5, visual_emotion=4)


@pytest.fixture
def network():
    torch.manual_seed(0)
    return Seer(CONFIG, WIDTHS).eval()


def tokens(length):
    return Tokens(torch.randn(length, 12), torch.ones(length))


def post(length):
    return Evidence(
        TextEvidence(
            tokens(length), torch.randn(length, 12), torch.randn(6), torch.randn(5), *torch.zeros(2)
        ),
        ImageEvidence(torch.randn(49, 10), torch.randn(6), torch.randn(4), torch.zeros(())),
        tokens(length // 2 + 1),
        CommentEvidence(-torch.rand(length, 5), torch.zeros(())),
    )


def outputs(network, posts):
    result = network(collate(posts, WIDTHS))
    return torch.stack([result.logit, result.positivity], 1)


def test_a_result_does_not_depend_on_its_batch(network):
    posts = [
        post(3),
        post(17),
        Evidence(text=post(8).text),
        replace(post(5), text=None),
        Evidence(),
    ]
    alone = torch.cat([outputs(network, [each]) for each in posts])
    torch.testing.assert_close(outputs(network, posts), alone)


@pytest.mark.parametrize("source", ["text", "image", "caption", "comments"])
def test_switching_a_source_off_equals_not_having_it(network, source):
    whole = post(6)
    batch = collate([whole], WIDTHS)
    before = network(batch).logit
    batch.present[0, SOURCES.index(source)] = 0
    without = network(collate([replace(whole, **{source: None})], WIDTHS)).logit
    torch.testing.assert_close(network(batch).logit, without)
    assert before != without


def test_a_text_alone_needs_no_clip(network):
    alone = Evidence(text=post(6).text)
    other = Evidence(text=alone.text._replace(aligned=torch.zeros(6)))
    torch.testing.assert_close(outputs(network, [alone]), outputs(network, [other]))


def test_theta_scales_the_fused_features(network):
    streams = [Stream(torch.randn(1, 4, 16), torch.ones(1, 4)) for _ in range(3)]
    network.fusion.merge.register_forward_hook(lambda module, inputs, out: torch.ones_like(out))
    w_c, v_c = torch.tensor([[1.0, 0, 0, 0, 0, 0]]), torch.tensor([[3.0, 4, 0, 0, 0, 0]])
    batch = collate([post(4)], WIDTHS)._replace(text_aligned=w_c, image_aligned=v_c)
    fused = network.fusion(*streams, *network.aligned(batch))
    assert fused.flatten().tolist() == pytest.approx([0.6] * 16)


def test_the_comments_part_is_what_goes_with_them(network):
    whole = post(6)
    output = network(collate([whole, replace(whole, comments=None)], WIDTHS))
    difference = (output.logit[0] - output.logit[1]).item()
    assert output.from_comments.tolist() == pytest.approx([difference, 0], abs=1e-6)


def test_every_parameter_gets_a_gradient(network):
    output = network(collate([post(4), post(9)], WIDTHS))
    seer_loss(output, torch.tensor([0.0, 1]), 0.6, 0.3).sum().backward()
    assert [
        name for name, p in network.named_parameters() if p.grad is None or not p.grad.any()
    ] == []


def test_experts_stay_independent_through_training():
    torch.manual_seed(0)
    experts, words = Experts(CONFIG, 12).eval(), Stream(torch.randn(2, 7, 12), torch.ones(2, 7))
    optimiser = torch.optim.AdamW(experts.parameters(), 0.1)
    experts(words).logits.sum().backward()
    optimiser.step()
    before = experts(words).logits
    with torch.no_grad():
        for lstm in (experts.forward_lstms, experts.backward_lstms):
            lstm.bias_ih_l0.view(4, 3, 4)[:, 0] += 1
    assert (experts(words).logits != before).any(0).tolist() == [True, False, False]
