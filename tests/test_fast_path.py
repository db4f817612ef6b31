import shutil

import pytest
import torch
from torch.nn import functional

from seer_core import Analyzer, Post
from seer_core.encoders.backbones import _to_grid
from seer_core.ui.examples import EXAMPLES


def test_the_default_agrees_with_plain_fp32(analyzer):
    exact = Analyzer.load(exact=True)
    posts = [Post(each.text, each.image, each.comments.splitlines()) for each in EXAMPLES]
    shifts = [abs(analyzer.analyze(post).p_fake - exact.analyze(post).p_fake) for post in posts]
    assert sum(shifts) / len(shifts) < 0.01
    assert any(shifts) == (analyzer.model.encoders.device.type == "cpu")


@pytest.mark.parametrize("side", [7, 14, 16])
def test_the_grid_is_adaptive_average_pooling(side):
    features = torch.randn(2, 3, side, side)
    expected = functional.adaptive_avg_pool2d(features, 7).flatten(2).mT
    torch.testing.assert_close(_to_grid(features), expected)


def test_a_file_that_changes_is_not_answered_from_memory(analyzer, photo, tmp_path):
    captions = []
    for name in ("chelsea.png", "coffee.png"):
        shutil.copy(photo(name), tmp_path / "same.png")
        captions.append(analyzer.analyze(Post(image=tmp_path / "same.png")).caption)
    assert captions[0] != captions[1]
