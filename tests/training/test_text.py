"""The text stage, and the posts that were written for it."""

import csv
import random
from collections import Counter

import pytest
import torch

from seer_core.encoders.low_rank import LowRankChange
from seer_core.encoders.text import TextEncoder
from training import written
from training.metrics import filler_shifts
from training.rows import PostRow
from training.stages.signals import lowest_threshold
from training.text.choices import trials
from training.text.variation import Variation

KINDS = {"hoax", "scam", "debunk", "fact", "news", "warning", "ad", "opinion", "chatter"}


@pytest.mark.parametrize("file", sorted(written.FOLDER.glob("*/*.psv")), ids=lambda file: file.stem)
def test_written_posts_are_well_formed_and_half_fake(file):
    lines = file.read_text(encoding="utf-8").splitlines()[1:]
    rows = list(csv.reader(lines, delimiter="|", quoting=csv.QUOTE_NONE))
    assert {len(row) for row in rows} == {5}
    assert {row[2] for row in rows} <= KINDS
    assert set("".join(row[3] for row in rows)) <= {*written.SIGNAL_LETTERS, "-"}
    assert Counter(row[2] in written.FAKE_KINDS for row in rows)[True] * 2 == len(rows)


def test_training_has_neither_the_fresh_posts_nor_their_swapped_words():
    trained = {row.text.lower() for row in written.training_posts()}
    swapped = {word.lower() for words in written.swapped_words() for word in words}
    for split in ("val", "test"):
        assert not trained & {row.text.lower() for row in written.fresh_posts(split)}
        swaps = (swap for swap in written.fresh_swaps(split) if swap["kind"] != "number")
        assert not swapped & {word.lower() for swap in swaps for word in swap["words"]}


def test_a_variation_swaps_whole_words_and_keeps_to_its_choice():
    random.seed(0)
    vary = Variation([["Paris", "Lagos"], ["北京", "上海"]], [])
    varied = (vary("Paris, Parisian, covid-19, paris, 去北京 x") for _ in range(200))
    assert {text.partition(" x")[0] for text in varied} == {
        f"{city}, parisian, covid-19, {city}, 去{other}"
        for city in ("paris", "lagos")
        for other in ("北京", "上海")
    }


def test_the_low_rank_change_serves_as_it_trained(tiny_models):
    torch.manual_seed(0)
    layers, inputs = TextEncoder(str(tiny_models / "bert"), 32, 1).upper, torch.randn(2, 5, 16)
    change, mask = LowRankChange(layers, 2), torch.ones(2, 5)
    before = layers(inputs, mask)
    torch.testing.assert_close(change(layers, inputs, mask), before)
    for up in change.up:
        torch.nn.init.normal_(up)
    trained = change(layers, inputs, mask)
    assert not torch.allclose(trained, before, atol=0.01)
    torch.testing.assert_close(change.applied(layers)(inputs, mask), trained)
    assert torch.equal(layers(inputs, mask), before)


def test_a_trial_scores_a_source_by_what_the_others_teach():
    rules = {"news": 1, "more news": 1, "contrary": -1, "unseen": 1, written.FRESH: 1}
    rows = [
        PostRow(source, split, "", None, (), n % 2 == 1, str(n))
        for source in rules
        for split in ("train", "val")[source in ("unseen", written.FRESH) :]
        for n in range(10)
    ]
    found = trials(rows, torch.tensor([[rules[row.source] * (row.fake - 0.5)] for row in rows]))
    assert found["every source"] == {"left_out": 1, "fresh": 1, "itself": None}
    assert found["without contrary"] == {"left_out": 1, "fresh": 1, "itself": 0}


def test_a_signal_is_shown_only_from_where_it_is_right():
    logits = torch.tensor([3.0] * 10 + [1.1] * 10)
    truth = torch.tensor([True] * 15 + [False] * 5)
    assert (lowest_threshold(logits, truth), lowest_threshold(logits, ~truth)) == (1.25, None)


def test_shifts_are_between_every_two_fillers_of_a_frame():
    swaps = [{"kind": "place", "frames": ["in {}", "{}"], "words": ["a", "bb", "dddd"]}]
    shifts = filler_shifts(swaps, lambda texts: torch.tensor([float(len(t)) for t in texts]))
    assert shifts["place"].tolist() == [1, 3, 2] * 2
