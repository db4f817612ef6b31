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
from tests import tiny
from training import evaluate, features, reproduce
from training.__main__ import app
from training.cache import FeatureStore
from training.rows import PostRow
from training.sampling import expected_draws
from training.stand_ins import stand_ins
from training.studies import seer_paper
from training.tables import Data, Mix
from training.text import tuning, weibo
from training.text.__main__ import app as text_app

ENCODERS = {
    "compact": {
        "text": "bert",
        "regions": "swin",
        "clip": "clip",
        "captioner": "blip",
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
    arguments += ["--no-written"]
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
    report = analyzer.analyze(fake)
    assert report.p_fake > 0.55
    assert analyzer.analyze(Post("officials confirm dog flag cat")).p_fake < 0.45
    assert report.theta_model.endswith("clip")
    assert report.caption_model.endswith("blip2" if preset == "paper" else "blip")
    explanation = analyzer.explain(fake)
    assert max(explanation.sources, key=explanation.sources.get) == "text"
    assert (len(explanation.words), len(explanation.image)) == (5, 7)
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
    trained, tiny_models, data, command, tmp_path, monkeypatch
):
    monkeypatch.setattr(seer_paper, "ABLATIONS", ("SEER", "w/o Text"))
    monkeypatch.setattr(weibo, "CHINESE_BERT", str(tiny_models / "bert"))
    monkeypatch.setattr(weibo, "LAYERS", 1)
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
    assert command(*arguments, "--only=verdict", "--table=weibo", program=evaluate.app)[0] == 0
    metrics = checkpoint.load_metrics(folder)
    variants = metrics["ablations"]["weibo"]["variants"]
    assert variants["SEER"]["group_auroc"] > 0.9 > variants["w/o Text"]["group_auroc"]
    assert metrics["table_one"]["weibo"]["SEER"]["accuracy"] > 0.9
    assert metrics["weibo_text"]["accuracy"] == 1
    assert metrics["verdict"].keys() == {"weibo"}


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
        "network",
    )
    assert (
        len({(folder / "config.json").read_bytes() for folder in (trained[1], again, redone)}) == 1
    )


def test_a_left_out_source_calibrates_and_reports_but_teaches_nothing(
    tiny_models, data, tmp_path, command, capsys
):
    copy = shutil.copytree(data, tmp_path / "data")
    table = (copy / "posts/news.csv").read_text()
    # Its train rows have the wrong labels, and outnumber its test rows three to one.
    flipped = table.replace("real,train", "x").replace("fake,train", "real,train")
    (copy / "posts/other.csv").write_text(flipped.replace(",x,", ",fake,train,"))
    folder = train("compact", tiny_models, copy, tmp_path / "out", "--leave-out=other")
    config = checkpoint.load(folder)[0]
    capsys.readouterr()
    assert (config.trained_on, config.left_out) == (["news"], ["other"])
    arguments = "--data", copy, "--checkpoint", folder, "--cache", copy / "cache"
    found = json.loads(command(*arguments, "--only=left_out", program=evaluate.app)[1])["left_out"]
    assert (found["posts"], found["auroc"]) == (96, pytest.approx(0.25, abs=0.1))


def test_training_finds_a_text_stage_that_was_run_alone(
    tiny_models, data, tmp_path, command, monkeypatch
):
    copy = shutil.copytree(data, tmp_path / "data", ignore=shutil.ignore_patterns("text-*"))
    settings = [
        f"encoders.text={tiny_models / 'bert'}",
        "encoders.tuned_layers=1",
        "network.width=16",
    ]
    arguments = "--data", copy, "--cache", copy / "cache", "--no-written"
    assert command("tune", *arguments, *(f"--set={s}" for s in settings), program=text_app)[0] == 0
    monkeypatch.setattr(tuning, "tune", lambda *_: pytest.fail("The text stage ran again."))
    analyzer = Analyzer.load(train("compact", tiny_models, copy, tmp_path / "out"), exact=True)
    assert analyzer.analyze(Post("shocking share dog flag cat")).p_fake > 0.55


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
    rows = Data(data, Mix())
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
        Data(tmp_path, Mix())


def row(fake, group):
    return PostRow("table", "val", "text", None, (), fake, str(group))


def test_labels_are_balanced_and_copies_share_their_weight():
    draws = expected_draws([row(True, "a"), row(False, "b"), row(False, "c"), row(False, "c")])
    assert draws.tolist() == pytest.approx([6, 3, 1.5, 1.5])
