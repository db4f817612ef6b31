import json
import shutil

import pytest
import torch
from PIL import Image, ImageOps

from seer_core import Analyzer, InputError, Post
from seer_core.cli import run
from seer_core.encoders import image
from seer_core.encoders.pixels import to_pixels
from seer_core.inputs.picture import load_picture
from seer_core.pipeline import checkpoint
from seer_core.pipeline.blend import blended_logit
from seer_core.pipeline.calibration import Cases, fit_blend
from seer_core.pipeline.familiarity import Resemblance
from tests import tiny
from training import evaluate, features, reproduce
from training.__main__ import app
from training.cache import FeatureStore
from training.sampling import expected_draws
from training.stages.calibration import choose_decisive
from training.stand_ins import stand_ins
from training.studies import seer_paper
from training.tables import Data, PostRow

ENCODERS = {
    "compact": {
        "text": "bert",
        "regions": "swin",
        "clip": "clip",
        "captioner": "blip",
        "chinese": "bert",
    },
    "paper": {
        "text": "bert",
        "regions": "swin",
        "objects": "vgg",
        "segmenter": "segmenter",
        "clip": "clip",
        "captioner": "blip2",
    },
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    tiny.save_data(root)
    return root


def train(preset, models, data, output, *more):
    changes = [f"encoders.{part}={models / name}" for part, name in ENCODERS[preset].items()]
    changes += ["network.width=16", f"encoders.tuned_layers={int(preset == 'compact')}"]
    arguments = ["--data", data, "--preset", preset, "-o", output, "--cache", data / "cache"]
    arguments += [*more, *(f"--set={change}" for change in changes if "--start" not in more)]
    with pytest.raises(SystemExit, match=r"^0$"):
        run(app, [str(argument) for argument in arguments])
    return output


@pytest.fixture(scope="module", params=list(ENCODERS))
def trained(request, tiny_models, data):
    return request.param, train(request.param, tiny_models, data, data / request.param)


def test_a_trained_preset_serves_and_explains(trained, data):
    preset, folder = trained
    analyzer = Analyzer.load(folder)
    fake = Post("shocking share dog flag cat", data / "pictures/4.png", ["hate"])
    report, explanation = analyzer.analyze(fake), analyzer.explain(fake)
    assert report.p_fake > 0.55
    assert analyzer.analyze(Post("officials confirm dog flag cat")).p_fake < 0.45
    assert report.theta_model.endswith("clip")
    assert report.caption_model.endswith("blip2" if preset == "paper" else "blip")
    strongest = max(explanation.words, key=lambda word: word.score)
    assert fake.text[strongest.start : strongest.end] in ("shocking", "share")
    dark, bright = (analyzer.analyze(Post(image=data / f"pictures/{n}.png")) for n in (0, 14))
    assert dark.emotion.image.valence < bright.emotion.image.valence


def test_evaluation_reports_on_held_out_rows(trained, data, command):
    arguments = "--data", data, "--checkpoint", trained[1], "--cache", data / "cache"
    status, out, _ = command(
        *arguments, "--only=verdict", "--only=panels", "--only=pairs", program=evaluate.app
    )
    news = json.loads(out)["verdict"]["news"]
    assert (status, news["posts"], news["accuracy"]) == (0, 24, 1)


@pytest.mark.parametrize("trained", ["compact"], indirect=True)
def test_one_command_reruns_the_papers_into_the_metrics_file(
    trained, data, command, tmp_path, monkeypatch
):
    monkeypatch.setattr(seer_paper, "ABLATIONS", ("SEER", "w/o Text"))
    copy = shutil.copytree(data, tmp_path / "data")
    (copy / "posts/news.csv").rename(copy / "posts/weibo.csv")
    shutil.copy(copy / "posts/weibo.csv", copy / "posts/other.csv")
    # With two steps an epoch, the few val posts would choose a network half trained.
    header, _, rows = (copy / "posts/weibo.csv").read_text().partition("\n")
    (copy / "posts/weibo.csv").write_text(f"{header}\n{rows * 8}")
    folder = shutil.copytree(trained[1], tmp_path / "checkpoint")
    arguments = "--data", copy, "--checkpoint", folder, "--cache", data / "cache"
    arguments += "-o", folder / "metrics.json"
    assert command(*arguments, "--seeds", 1, program=reproduce.app)[0] == 0
    assert command(*arguments, "--only=stability", "--table=weibo", program=evaluate.app)[0] == 0
    metrics = checkpoint.load_metrics(folder)
    variants = metrics["ablations"]["weibo"]["variants"]
    assert variants["SEER"]["group_auroc"] > 0.9 > variants["w/o Text"]["group_auroc"]
    assert metrics["table_one"]["weibo"]["SEER, blended and calibrated"]["accuracy"] == 1
    assert metrics["stability"]["link, handle and spaces"]["largest_shift"] == 0
    assert metrics["left_out"].keys() == metrics["transfer"].keys() == {"weibo", "other"}


@pytest.mark.parametrize("trained", ["compact"], indirect=True)
def test_training_is_seeded_and_blind_to_test_labels(trained, tiny_models, data, tmp_path):
    changed = shutil.copytree(data, tmp_path / "data")
    table = changed / "posts/news.csv"
    table.write_text(table.read_text().replace("real,test", "fake,test"))
    again = train("compact", tiny_models, changed, tmp_path / "again")
    redone = train(
        "compact",
        tiny_models,
        data,
        tmp_path / "redone",
        "--start",
        again,
        "--redo-from",
        "wording",
    )
    assert (
        len({(folder / "config.json").read_bytes() for folder in (trained[1], again, redone)}) == 1
    )


def test_a_distrusted_source_teaches_no_label_and_earns_no_trust(tiny_models, data, tmp_path):
    copy = shutil.copytree(data, tmp_path / "data")
    words = [f"{a}{b}z q{b}{a} x{a} {b}x" for a in "bcdefgh" for b in "jklmnpq"]
    rows = [{"text": text, "label": "fake", "split": "train"} for text in words]
    tiny.write_table(copy / "posts/claims.csv", rows)
    folder = train(
        "compact", tiny_models, copy, tmp_path / "out", "--distrust=claims", "--captions=2"
    )
    analyzer = Analyzer.load(folder, exact=True)
    assert analyzer.model.config.trained_on == ["news", "(claims)", "(photo captions)"]
    claim, news = (analyzer.analyze(Post(t)) for t in (words[0], "shocking share dog flag cat"))
    assert (claim.verdict, claim.familiarity < 0.2 < news.familiarity) == ("unclear", True)


def test_the_cache_resumes_and_serves_only_the_code_that_filled_it(tmp_path):
    computed = []

    def fetch(shift):
        def compute(batch):
            if "c" in batch and "stopped" not in computed:
                computed.append("stopped")
                raise KeyboardInterrupt
            computed.extend(item for item in batch if item != "z")
            return [{"code": torch.tensor(ord(item) + shift)} for item in batch]

        store = FeatureStore(tmp_path, "codes", str.encode, compute, ["z"], 2)
        return [int(record["code"]) for record in store.fetch(list("abca"))]

    with pytest.raises(KeyboardInterrupt):
        fetch(0.0)
    assert fetch(0.0) == [97, 98, 99, 97]
    assert computed == ["a", "b", "stopped", "c"]
    assert (fetch(1.0), fetch(0.0)) == ([98, 99, 100, 98], [97, 98, 99, 97])
    assert computed[4:] == ["a", "b", "c"]


@pytest.mark.parametrize("trained", ["compact"], indirect=True)
@pytest.mark.parametrize("step", ["decoding", "normalising"])
def test_a_change_in_preprocessing_is_not_answered_from_the_cache(
    trained, data, tmp_path, monkeypatch, step
):
    model, picture = checkpoint.load_model(trained[1]), Image.open(data / "pictures/4.png")

    def regions():
        return features.Features(model, tmp_path).image_field("regions", [picture])[0]

    before = regions()
    if step == "decoding":
        monkeypatch.setattr(
            features, "open_image", lambda x: ImageOps.invert(load_picture(x).image)
        )
    else:
        monkeypatch.setattr(image, "to_pixels", lambda squares: -to_pixels(squares))
    assert not torch.allclose(regions(), before, atol=0.01)


def test_only_some_pictures_get_a_generated_caption(data):
    rows = Data(data)
    written = stand_ins(rows, 3)
    pictures = {row.image for row in rows.posts if row.image and row.split != "test"}
    assert len(pictures - written.keys()) == 3
    assert written[rows.captions[0].image] == f"{rows.captions[0].text}."
    assert stand_ins(rows, None) == {}


@pytest.mark.parametrize(
    ("cells", "message"),
    [({"label": "1"}, "row 1: label is '1'"), ({"image": "gone.png"}, "no image at .*gone.png")],
)
def test_a_bad_table_is_refused_before_any_work(tmp_path, cells, message):
    tiny.write_table(
        tmp_path / "posts/a.csv", [{"text": "x", "label": "real", "split": "train"} | cells]
    )
    with pytest.raises(InputError, match=message):
        Data(tmp_path)


def row(fake, group):
    return PostRow("table", "val", "text", None, (), fake, str(group))


def test_labels_are_balanced_and_copies_share_their_weight():
    draws = expected_draws([row(True, "a"), row(False, "b"), row(False, "c"), row(False, "c")])
    assert draws.tolist() == pytest.approx([6, 3, 1.5, 1.5])


def test_calibration_trusts_only_what_validation_bears_out():
    number = torch.arange(4000)
    fake, second_table = (number % 2).float(), number >= 2000
    # Right on 3 posts of 4 in the first table, which is worth ln 3; a coin toss in the second.
    right = torch.where(second_table, number % 8 < 4, number % 8 < 6)
    opinion = (2 * right - 1) * (2 * fake - 1)
    everywhere = torch.ones(4000)
    resemblance = Resemblance(torch.eye(3)[second_table.long()], everywhere, everywhere)
    opinions = torch.stack([opinion, -opinion, everywhere], 1)
    blend, reliability = fit_blend(
        Cases(opinions, resemblance, fake, everywhere, 0 * everywhere), [True, True, False]
    )
    logits = blended_logit(opinions, resemblance, blend, reliability).abs()
    assert [logits[0], logits[-1], reliability[2]] == pytest.approx([1.08, 0, 0], abs=0.05)


def test_the_threshold_rises_above_confident_mistakes():
    rows = [row(n < 20, n) for n in range(25)]
    assert choose_decisive(rows, torch.tensor([0.97] * 20 + [0.905] * 5), torch.ones(25)) == 0.91
