import shutil

import pytest
import torch
from torch.nn import functional

from seer_core import Analyzer, Post
from seer_core.encoders.backbones import to_grid
from seer_core.encoders.text import TextEncoder
from seer_core.runtime import graphs
from seer_core.ui.check.examples import EXAMPLES


@pytest.fixture(scope="module")
def exact():
    return Analyzer.load(exact=True)


def test_the_default_agrees_with_plain_fp32(analyzer, exact):
    """Captions aside, since one word can differ and fp32 ones take seconds each."""
    posts = [Post(each.text, each.image, each.comments.splitlines()) for each in EXAMPLES]
    fast, slow = analyzer.without_caption(), exact.without_caption()
    shifts = [abs(fast.analyze(post).p_fake - slow.analyze(post).p_fake) for post in posts]
    assert sum(shifts) / len(shifts) < 0.01
    assert any(shifts) == (analyzer.model.encoders.device.type == "cpu")


@pytest.mark.parametrize("side", [7, 14, 16])
def test_the_grid_is_adaptive_average_pooling(side):
    features = torch.randn(2, 3, side, side)
    expected = functional.adaptive_avg_pool2d(features, 7).flatten(2).mT
    torch.testing.assert_close(to_grid(features), expected)


def test_a_file_that_changes_is_not_answered_from_memory(analyzer, photo, tmp_path):
    captions = []
    for name in ("chelsea.png", "coffee.png"):
        shutil.copy(photo(name), tmp_path / "same.png")
        captions.append(analyzer.analyze(Post(image=tmp_path / "same.png")).caption)
    assert captions[0] != captions[1]


def test_whole_row_products_survive_a_huge_channel_and_ignore_their_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(graphs, "user_cache_path", lambda *_, **__: tmp_path)
    torch.manual_seed(0)
    module, sizes = torch.nn.Linear(64, 32).requires_grad_(False), torch.ones(64)
    module.weight[:, 0] /= 100
    sizes[0] = 100
    typical, inputs = (torch.randn(2, 1, 200, 64) + 3) * sizes
    graph = graphs.graph_of(module, (typical,), 1, [(1,)], lambda: (typical,))
    (whole,), (alone,) = graph(inputs), graph(inputs[:, :1])
    assert (whole - module(inputs)).norm() < 0.02 * (module(inputs) - module(inputs).mean(1)).norm()
    assert torch.equal(whole[:, :1], alone)


def test_building_a_graph_leaves_dropout_off_and_a_damaged_one_is_rebuilt(tmp_path, monkeypatch):
    monkeypatch.setattr(graphs, "user_cache_path", lambda *_, **__: tmp_path)
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(64, 8), torch.nn.Dropout(0.5).eval())
    inputs, built = torch.randn(1, 3, 64), None
    for damage in (lambda b: b[:50], lambda b: b[:-300] + bytes(100) + b[-200:], bytes):
        graph = graphs.graph_of(module.requires_grad_(False), (inputs,), threads=1)
        torch.testing.assert_close(graph(inputs)[0], module(inputs), atol=0.03, rtol=0)
        (file,) = tmp_path.glob("*.onnx")
        built = built or file.read_bytes()
        assert file.read_bytes() == built
        file.write_bytes(damage(built))


def test_a_failed_export_leaves_fp32(tiny_models, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(graphs, "user_cache_path", lambda *_, **__: tmp_path)
    monkeypatch.setattr(torch.onnx, "export", lambda *_, **__: 1 / 0)
    encoder = TextEncoder(str(tiny_models / "bert"), 32)
    encoder.accelerate()
    (fast,), (exact,) = (encoder.encode(["a dog"], precision) for precision in ("fast", "exact"))
    assert torch.equal(fast.states, exact.states)
    assert "runs in fp32" in capsys.readouterr().err
