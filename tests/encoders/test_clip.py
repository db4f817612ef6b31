import pytest
import torch
from PIL import Image

from seer_core.encoders.pixels import square
from seer_core.explain.clip_cells import FadingCells


@pytest.fixture(scope="module")
def encoders(analyzer):
    return analyzer.model.encoders


def test_the_short_text_tower_is_open_clips(encoders):
    texts = ["A rocket waits on the launch pad, at dusk!", "Don't share Zelenskyy's 2nd speech"]
    ours = torch.stack([each for each, _ in encoders.clip_text.encode(texts, "exact")])
    torch.testing.assert_close(ours, encoders.clip_text.clip.embed_texts(texts), atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("text", "legible"), [("a red car!", 1), ("一辆红色的车", 0), ("red 车", 0.5), ("?!", 1)]
)
def test_legibility_is_the_share_in_clips_vocabulary(encoders, text, legible):
    assert encoders.clip_text.tokenize(text).legible == legible


def test_the_image_tower_and_its_fading_are_open_clips(encoders, photo):
    picture, tower = square(Image.open(photo("coffee.png"))), encoders.clip_image
    (expected,) = encoders.clip_text.clip.embed_images([picture])
    seen = tower(picture, "exact")
    (faded,), _ = FadingCells(tower, seen["clip_states"], 0 * seen["clip_states"])(
        torch.ones(1, 49)
    )
    for token in (seen["clip"], faded):
        torch.testing.assert_close(tower.project(token), expected, atol=1e-3, rtol=0)
    assert tower.project(tower(picture, "fast")["clip"]) @ expected > 0.99
