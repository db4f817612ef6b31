import numpy as np
import pytest
import torch
from PIL import Image

from seer_core.emotion.cues import PLUTCHIK, word_cues
from seer_core.encoders.low_level import SIDE, colour, gist, lbp_histogram, low_level_features
from seer_core.network.batch import Evidence, Widths, collate
from seer_core.network.dual_emotion import DualEmotion

LEXICON = {"joy": {"happy": 0.8, "开心": 0.5}}
JOY = PLUTCHIK.index("joy")


@pytest.mark.parametrize(
    ("words", "score", "graded"),
    [
        ("happy", 1, 0.8),
        ("very HAPPY", 1.5, 1.2),
        ("isn't very happy", -1.5, -1.2),
        ("no , happy", 1, 0.8),
        ("not that it is happy", 1, 0.8),
        ("不 开心", -1, -0.5),
    ],
)
def test_lexicon_scores_follow_negation_and_degree(words, score, graded):
    totals = word_cues(words.split(), LEXICON).sum(0)
    assert [totals[JOY], totals[len(PLUTCHIK) + JOY]] == pytest.approx([score, graded])


def test_dual_emotion_with_worked_values():
    dual = DualEmotion(text_width=1, visual_width=1)
    dual.align = torch.nn.Identity()
    batch = collate([Evidence()], Widths(1, 1, 1, 1, 1))._replace(
        present=torch.ones(1, 5),
        text_emotion=torch.tensor([[0.8]]),
        image_emotion=torch.tensor([[0.4]]),
        comment_emotions=torch.tensor([[[0.1], [0.5], [9]]]),
        comment_mask=torch.tensor([[1.0, 1, 0]]),
    )
    features = dual(batch)
    # Publisher; mean and maximum of comments; the two gaps; visual.
    assert features[0].tolist() == pytest.approx([0.6, 0.3, 0.5, 0.3, 0.1, 0.4])


def test_colour_of_a_plain_picture():
    assert colour(Image.new("RGB", (4, 4), (204, 102, 102))) == pytest.approx(
        [0.8, 0.4, 0.4, 0.5, 0.8], abs=0.01
    )


def test_gist_finds_the_direction_and_place_of_stripes():
    grey = np.full((SIDE, SIDE), 128, np.uint8)
    grey[: SIDE // 4] = 128 + 100 * np.sin(2 * np.pi * 0.162 * np.arange(SIDE))
    for picture, orientation, axis in ((grey, 0, 2), (grey.T, 4, 3)):
        energy = gist(picture).reshape(4, 8, 4, 4)
        peak = np.unravel_index(energy.argmax(), energy.shape)
        assert (peak[0], peak[1], peak[axis]) == (1, orientation, 0)


def test_low_level_features_have_the_papers_sizes(photo):
    image = Image.open(photo("astronaut.png"))
    histogram = lbp_histogram(np.asarray(image.convert("L")))
    assert (len(histogram), histogram.sum()) == (59, pytest.approx(1))
    assert low_level_features(image).shape == (5 + 512 + 59,)
