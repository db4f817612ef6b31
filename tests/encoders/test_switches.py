import json
import shutil

import open_clip
import pytest
from safetensors.torch import load_file, save_file

from seer_core import DownloadError, Post
from seer_core.runtime.catalogue import CLIP, PINNED


@pytest.mark.parametrize("family", ["blip", "blip2"])
def test_blip_writes_the_caption_that_the_network_reads(analyzer, tiny_models, photo, family):
    post, folder = Post("Our cat", photo("chelsea.png")), str(tiny_models / family)
    before = analyzer.analyze(post)
    swapped = analyzer.using(captioner=folder).analyze(post)
    assert swapped.caption_model == folder
    assert swapped.caption not in ("", before.caption)
    assert swapped.emotion.caption != before.emotion.caption
    assert swapped.p_fake == pytest.approx(before.p_fake, abs=0.1)
    assert analyzer.analyze(post) == before


def test_another_clip_changes_the_theta_shown_but_not_the_verdict(analyzer, tiny_models, photo):
    post, folder = Post("Our cat", photo("chelsea.png")), str(tiny_models / "clip")
    before, swapped = analyzer.analyze(post), analyzer.using(theta=folder).analyze(post)
    assert before.theta_model == "CLIP ViT-B/16"
    assert analyzer.using(theta="clip").analyze(post) == before
    assert (swapped.theta_model, swapped.fit, swapped.p_fake) == (folder, None, before.p_fake)
    assert -1 <= swapped.theta <= 1
    assert swapped.theta != before.theta


@pytest.mark.parametrize("setting", ["captioner", "theta"])
def test_a_model_that_cannot_be_opened_is_named(analyzer, tmp_path, setting):
    with pytest.raises(DownloadError, match=tmp_path.name):
        analyzer.using(**{setting: str(tmp_path)})


@pytest.mark.parametrize(("setting", "family"), [("captioner", "blip"), ("theta", "clip")])
def test_missing_weights_are_refused_not_made_up(analyzer, tiny_models, tmp_path, setting, family):
    folder = shutil.copytree(tiny_models / family, tmp_path / family)
    (weights,) = folder.glob("*.safetensors")
    half = {name: value.clone() for name, value in load_file(weights).items() if "vis" not in name}
    save_file(half, weights, {"format": "pt"})
    for _ in ("half of the weights", "none of them"):
        with pytest.raises(DownloadError):
            analyzer.using(**{setting: str(folder)})
        weights.unlink(missing_ok=True)


def test_the_pinned_clip_is_open_clips_own_copy_of_openais():
    hub = open_clip.get_pretrained_cfg(CLIP, "openai")["hf_hub"]
    assert hub.rstrip("/") == PINNED[CLIP].repository


def test_flag_and_environment_variable(command, monkeypatch, tiny_models, photo):
    monkeypatch.setenv("SEER_THETA", str(tiny_models / "clip"))
    post = "--text", "Our cat", "--image", photo("chelsea.png")
    _, out, _ = command("check", *post, "--captioner", tiny_models / "blip", "--json")
    report = json.loads(out)
    assert report["caption_model"] == str(tiny_models / "blip")
    assert report["theta_model"] == str(tiny_models / "clip")
