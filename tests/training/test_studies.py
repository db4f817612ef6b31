import numpy as np
import pytest
import torch

from seer_core.network.batch import collate
from tests.network.test_seer import CONFIG, WIDTHS, post
from training.evaluation.decisions import Decisions
from training.metrics import macro_f1
from training.stories import retellings
from training.studies.dual_emotion_paper import build
from training.studies.variants import ABLATIONS, Variant

FIELDS = ("text", "regions", "caption", "text_aligned", "image_emotion", "comment_emotions")


def unread_fields(network):
    torch.manual_seed(0)
    batch = collate([post(4), post(7)], WIDTHS)
    before = network.eval().logits(batch)
    return {
        name
        for name in FIELDS
        if torch.allclose(
            before, network.logits(batch._replace(**{name: torch.randn_like(getattr(batch, name))}))
        )
    }


@pytest.mark.parametrize(
    ("name", "unread"),
    [
        ("SEER", set()),
        ("w/o Text", {"text", "text_aligned"}),
        ("w/o Images", {"regions", "caption", "text_aligned"}),
        ("w/o Captions", {"caption"}),
        ("w/o CLIP", {"text_aligned"}),
    ],
)
def test_an_ablation_is_blind_to_what_it_removes(name, unread):
    network = Variant(CONFIG, WIDTHS, name)
    assert unread_fields(network) == unread | {"image_emotion", "comment_emotions"}


def test_every_ablation_is_another_network():
    batch, answers = collate([post(5)], WIDTHS), set()
    for name in ABLATIONS:
        torch.manual_seed(0)
        answers.add(Variant(CONFIG, WIDTHS, name).eval().logits(batch).item())
    assert len(answers) == len(ABLATIONS)


@pytest.mark.parametrize("detector", ["SEER", "BiLSTM + image"])
@pytest.mark.parametrize(
    ("feature", "unread"),
    [
        ("no emotion", {"image_emotion", "comment_emotions"}),
        ("dual emotion", {"image_emotion"}),
        ("multimodal dual emotion", set()),
    ],
)
def test_the_plug_in_brings_exactly_its_emotions(detector, feature, unread):
    network = build(detector, feature, WIDTHS)
    assert unread_fields(network) & {"image_emotion", "comment_emotions"} == unread


def test_the_emotion_only_detector_reads_no_content():
    network = build("emotion-only MLP", "multimodal dual emotion", WIDTHS)
    assert unread_fields(network) == {"text", "regions", "caption", "text_aligned"}


def test_retellings_are_counted_in_both_languages():
    known = [
        "吃西瓜会感染病毒请转发",
        "紧急：吃西瓜会感染病毒",
        "A shark swims on the flooded highway",
    ]
    texts = ["听说吃西瓜会感染病毒", "wow a shark swims on the highway", "火箭今晚发射"]
    assert retellings(texts, known).tolist() == [2, 1, 0]


def test_measures_against_worked_values():
    chances, fake = torch.tensor([0.95, 0.95, 0.55, 0.05]), torch.tensor([1, 0, 1, 0]).bool()
    assert Decisions(chances, fake, torch.tensor([3.0, 1, 1, 1])).at(0.8) == pytest.approx(
        {
            "decisive": 5 / 6,
            "decisive_right": 4 / 5,
            "likely_real": 1 / 6,
            "likely_real_right": 1,
            "likely_fake": 4 / 6,
            "likely_fake_right": 3 / 4,
            "calibration_error": (4 * 0.2 + 0.45 + 0.05) / 6,
        }
    )
    assert macro_f1(np.array([6, 1, 1, 2])) == pytest.approx((6 / 7 + 2 / 3) / 2)
