"""The importers, on invented files in the published layouts."""

import csv
import errno
import os

import pytest

from training.importers import writing
from training.importers.__main__ import app

TWEET_HEADER = "tweetId\ttweetText\tuserId\timageId(s)\tusername\ttimestamp\tlabel"
REDDIT_HEADER = "clean_title\tid\timage_url\ttitle\t2_way_label\t3_way_label\t6_way_label\n"
DEVSET = "mediaeval2015/devset/tweets.txt"


def tweets(*rows):
    lines = [f"{id}\t{text}\t7\t{images}\tann\tnoon\t{label}" for id, text, images, label in rows]
    return "\n".join([TWEET_HEADER, *lines])


def weibo_post(id, text, *images):
    links = "".join(f"http://example.com/large/{image}|" for image in images)
    return f"{id}{'|null' * 14}\n{links}null\n{text}"


MEDIAEVAL = {
    DEVSET: tweets(
        (1, '"Eels in the lift', "eel_1", "fake"),
        (2, r"Tea &amp; rain\nagain http: \/\/t.co\/a", "lost_1,tea_1 ", "real"),
        (3, 'A "joke"', "clip_1", "humor"),
    ),
    "mediaeval2015/testset/tweets.txt": tweets((4, "Dos lunas", "moon_1 ", "fake")),
    "mediaeval2015/devset/Images/Flood/fakes/eel_1.jpg": "",
    "mediaeval2015/devset/Images/Flood/reals/tea_1.PNG": "",
    "mediaeval2015/devset/Images/Flood/clip_1.txt": "",
    "mediaeval2015/testset/TestSetImages/Sky/moon_1.jpg": "",
}
WEIBO = {
    "tweets/train_rumor.txt": weibo_post(1, "月亮&nbsp;是\u2028方的", "lost.jpg", "MoonA.jpg")
    + "\n"
    + weibo_post(2, "", "b.jpg"),
    "tweets/train_nonrumor.txt": weibo_post(3, "今天|下雨", "rain.gif") + "\n",
    "tweets/test_rumor.txt": "\ufeff" + weibo_post(4, "猫会开车").replace("\n", "\r\n"),
    "tweets/test_nonrumor.txt": weibo_post(5, "", "e.jpg") + "\n",
    "rumor_images/moona.jpg": "",
    "nonrumor_images/rain.gif": "",
}
FAKEDDIT = {
    "multimodal_only_samples/multimodal_train.tsv": REDDIT_HEADER
    + 'a tall duck\ta1\thttp://example.com/1\t"A ""tall""\n\tduck"\t1\t0\t0\n'
    + "duck on mars\ta2\thttp://example.com/1\tDuck on Mars\t0\t2\t4\n",
    "multimodal_only_samples/multimodal_validate.tsv": REDDIT_HEADER + "shy mug\tb1\t\tM\t0\t2\t2",
    "multimodal_only_samples/multimodal_test_public.tsv": REDDIT_HEADER + "elk\tc1\t\tE\t0\t2\t1",
    "public_image_set/a1.jpg": "",
    "images/b1.jpg": "",
}
LAYOUTS = {"mediaeval": MEDIAEVAL, "weibo": WEIBO, "fakeddit": FAKEDDIT}


@pytest.fixture
def output(tmp_path):
    return tmp_path / "data" / "posts" / "set.csv"


@pytest.fixture
def convert(tmp_path, output, command):
    def invoke(dataset, files, to=output):
        for name, content in files.items():
            file = tmp_path / "source" / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return command(dataset, tmp_path / "source", "-o", to, program=app)

    return invoke


def cells(table, *columns):
    with table.open(encoding="utf-8", newline="") as stream:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(stream)]


def column(table, name):
    return [cell for (cell,) in cells(table, name)]


def test_mediaeval(convert, output):
    status, printed, _ = convert("mediaeval", MEDIAEVAL)
    assert status == 0 and "3 train, 0 val, 1 test" in printed and "absent for 1." in printed
    header = output.read_bytes().splitlines()[0]
    assert header == b"id,text,image,comments,label,source_label,group,split"
    assert cells(output, "id", "text", "label", "source_label", "split") == [
        ("1", '"Eels in the lift', "fake", "fake", "train"),
        ("2", "Tea & rain again http://t.co/a", "real", "real", "train"),
        ("3", 'A "joke"', "", "humor", "train"),
        ("4", "Dos lunas", "fake", "fake", "test"),
    ]
    assert column(output, "image") == [
        "../../source/mediaeval2015/devset/Images/Flood/fakes/eel_1.jpg",
        "../../source/mediaeval2015/devset/Images/Flood/reals/tea_1.PNG",
        "",
        "../../source/mediaeval2015/testset/TestSetImages/Sky/moon_1.jpg",
    ]


@pytest.mark.parametrize("folder", ["tweets/", ""])
def test_weibo(convert, output, folder):
    files = {name.replace("tweets/", folder): content for name, content in WEIBO.items()}
    assert "absent for 3." in convert("weibo", files)[1]
    assert cells(output, "id", "text", "image", "label", "source_label", "split") == [
        ("1", "月亮 是 方的", "../../source/rumor_images/moona.jpg", "fake", "rumor", "train"),
        ("2", "", "", "fake", "rumor", "train"),
        ("3", "今天|下雨", "../../source/nonrumor_images/rain.gif", "real", "nonrumor", "train"),
        ("4", "猫会开车", "", "fake", "rumor", "test"),
        ("5", "", "", "real", "nonrumor", "test"),
    ]
    assert len(set(column(output, "group"))) == 5


def test_fakeddit(convert, output):
    assert "absent for 2." in convert("fakeddit", FAKEDDIT)[1]
    assert cells(output, "id", "text", "image", "label", "source_label", "split") == [
        ("a1", "a tall duck", "../../source/public_image_set/a1.jpg", "real", "true", "train"),
        ("a2", "duck on mars", "", "fake", "manipulated", "train"),
        ("b1", "shy mug", "../../source/images/b1.jpg", "fake", "false-connection", "val"),
        ("c1", "elk", "", "fake", "satire", "test"),
    ]
    groups = column(output, "group")
    assert [groups.index(group) for group in groups] == [0, 0, 2, 3]


def test_fakeddit_comments_are_one_a_line_and_capped(convert, output):
    bodies = [('"So\n\n""tall"""', "a1"), ("[deleted]", "a1"), ("Lost", "zz"), ("Quack", "a1")]
    bodies += [("Cut by\ra bare return", "a2"), *((number, "b1") for number in range(30))]
    comments = "\tid\tbody\tsubmission_id\tups\n" + "".join(
        f"0\tk\t{body}\t{post}\t1.0\n" for body, post in bodies
    )
    convert("fakeddit", FAKEDDIT | {"all_comments.tsv": comments})
    first_twenty = "\n".join(map(str, range(20)))
    assert column(output, "comments") == ['So "tall"\nQuack', "", first_twenty, ""]


def test_groups_join_through_images_and_texts(convert, output):
    devset = tweets(
        (1, "One", "a", "fake"),
        (2, "Two http://t.co/x", "b", "fake"),
        (3, "Two http://t.co/y", "z", "real"),
        (4, "Two http://t.co/x", "c", "fake"),
        (5, "Bridge", "a,c", "fake"),
    )
    convert("mediaeval", MEDIAEVAL | {DEVSET: devset})
    groups = column(output, "group")
    assert [groups.index(group) for group in groups] == [0, 0, 2, 0, 0, 5]


def test_val_is_a_repeatable_tenth_of_whole_groups_unseen_in_test(convert, output):
    files = {
        DEVSET: tweets(*((n, f"Post {n}", f"p{n // 2}", "real") for n in range(200))),
        "mediaeval2015/testset/tweets.txt": tweets(
            *((1000 + n, f"Late {n}", f"p{n}", "real") for n in range(80))
        ),
    }
    assert "180 train, 20 val, 80 test" in convert("mediaeval", files)[1]
    rows = cells(output, "group", "split")
    held_out = {group for group, split in rows if split == "val"}
    assert {split for group, split in rows if group in held_out} == {"val"}
    before = output.read_bytes()
    convert("mediaeval", files)
    assert output.read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="Links need privileges on Windows.")
def test_images_are_found_from_a_linked_output_folder(convert, tmp_path):
    (tmp_path / "far" / "down").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "far" / "down")
    table = tmp_path / "link" / "set.csv"
    convert("weibo", WEIBO, table)
    assert (table.parent / column(table, "image")[0]).is_file()


@pytest.mark.parametrize(
    ("dataset", "name", "content", "cause"),
    [
        ("mediaeval", DEVSET, "tweetId\ttweetText\tlabel", "no column named imageId(s)"),
        ("mediaeval", DEVSET, f"{TWEET_HEADER}\n1\tcut", "line 2 has 2 cells, not 7"),
        ("mediaeval", DEVSET, tweets((9, "Hm", "a", "odd")), "post 9: the label 'odd'"),
        ("weibo", "tweets/test_rumor.txt", "下雨".encode("gbk"), "is not UTF-8"),
        ("weibo", "tweets/test_rumor.txt", "1|x\nnull", "line 1 does not start a post"),
        ("weibo", "tweets/test_rumor.txt", weibo_post(1, "a\nb\nc\nd"), "line 4 does not start"),
        ("fakeddit", next(iter(FAKEDDIT)), REDDIT_HEADER + "cut\tq1", "post q1: the label ''"),
        ("fakeddit", "all_comments.tsv", "id\tbody\n", "no column named submission_id"),
    ],
)
def test_a_damaged_file_is_named(convert, output, dataset, name, content, cause):
    status, _, error = convert(dataset, LAYOUTS[dataset] | {name: content})
    assert status == 2 and cause in error and name.rpartition("/")[2] in error
    assert not output.exists()


def test_wrong_folders_and_names_are_refused(convert, tmp_path):
    assert "There is no folder" in convert("weibo", {})[2]
    assert "neither tweets/train_rumor.txt nor" in convert("weibo", FAKEDDIT)[2]
    assert "have no posts" in convert("weibo", dict.fromkeys(WEIBO, ""))[2]
    assert "must end in .csv" in convert("weibo", WEIBO, tmp_path / "set.txt")[2]


def test_a_failed_write_keeps_the_earlier_table(convert, output, monkeypatch):
    def full_disk(text):
        raise OSError(errno.ENOSPC, "No space left")

    convert("weibo", WEIBO)
    before = output.read_bytes()
    monkeypatch.setattr(writing, "_one_line", full_disk)
    status, _, error = convert("weibo", WEIBO)
    assert status == 2 and "No space left" in error
    assert output.read_bytes() == before
