import csv
import json
import zipfile
from unittest.mock import Mock

import openpyxl
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.drawing.image import Image as SheetImage

from seer_core import InputError, Post
from seer_core.cli.options import open_table
from seer_core.tables import archive, formats
from seer_core.tables.csv_output import as_text
from seer_core.tables.formats import LONG_NUMBERS, PICTURES_INSIDE
from seer_core.tables.table import ONLY_IF_THERE, Table
from seer_core.tables.upload import Upload
from tests.tiny import write_table


def posts(path):
    table = Table(path)
    return [table.post(row) for row in list(table.rows())]


@pytest.mark.parametrize(
    "saved",
    [
        '\ufeffid,text\r\n1,"café, closed"\r\n',
        "ID; Text\n1;café, closed\n\n;\n",
        "id\tTweet\n1\tcafé, closed\n",
        "sep=;\nid;Post Text\n1;café, closed\n",
        'Title,Posts for review\n,\nid,content\n1,"café, closed"\n',
        'title,text\nignored,"café, closed"\n',
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, saved):
    (tmp_path / "in.csv").write_bytes(saved.encode())
    assert posts(tmp_path / "in.csv") == [Post("café, closed")]


@pytest.mark.parametrize(
    ("name", "saved", "cause"),
    [
        ("in.csv", b"id,words\n1,hello\n", "no column named text or image"),
        ("in.csv", b"text,Text\na,b\n", "two columns named text"),
        ("in.csv", b"Title,Content\na,b\n", "columns Title and Content"),
        pytest.param(
            "in.csv", b"text\n" + b"a\n" * 2**19 + b"caf\xe9\n", "mixes encodings", id="mixed"
        ),
        ("in.json", b'[{"text": "a"', "not valid JSON"),
        ("in.csv", b"id,words,type\n1,Hello,text\n2,Bye,video\n", "no column named text"),
        ("in.csv", b'text,image\na,"=DISPIMG(""ID_1"",1)"\n', "inside a workbook"),
        ("in.csv", b'text\n"open\nnext\n', "unclosed quote"),
        ("in.xlsx", b"text\nhello\n", "damaged"),
        ("in.xlsx", b"", "is empty"),
        ("in.csv", b"", "is empty"),
        ("app.js", b"alert(1)", "not valid JSON"),
        ("in.csv", b"image\nhttps://example.com/a.png\n", "fetches none"),
    ],
)
def test_an_unreadable_table_names_the_cause(tmp_path, name, saved, cause):
    (tmp_path / name).write_bytes(saved)
    with pytest.raises(InputError, match=cause):
        posts(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "saved", "texts"),
    [
        ("in.csv", "message,kind\nFirst,text\nSecond,video\n", ["First", "Second"]),
        ("in.csv", "id,caption,kind\n1,First,text\n2,Second,link\n", ["First", "Second"]),
        ("in.tsv", 'id\ttext\n1\t"Open\n2\tMiddle\n3\tShut"\n', ['"Open', "Middle", 'Shut"']),
        ("in.tsv", 'id\ttext\n1\t"Safe" says mayor\n', ['"Safe" says mayor']),
        ("in.csv", "```csv\ntext,id\nFirst,1\n```\n", ["First"]),
        ("in.tsv", 'id\ttext\n1\t"Two\nlines"\n2\t"A ""word"""\n', ["Two\nlines", 'A "word"']),
        (
            "in.csv",
            "Likes,Comments,Message\n3,37,First\n4,,Second\n5,1.2K,Third\n",
            ["First", "Second", "Third"],
        ),
        ("in.csv", "微博id,微博正文,评论数\n47\t,明天停水,3\n", ["明天停水"]),
        ("in.csv", "text,caption,p_fake\n'@desk -5 today,A dog.,0.5\n", ["@desk -5 today"]),
        ("in.jsonl", '{"text": ["Vig", {"type": "bold", "text": "il held"}]}', ["Vigil held"]),
        (
            "in.jsonl",
            '{"selftext": "Body", "title": "Head"}\n{"title": "Alone"}',
            ["Head\n\nBody", "Alone"],
        ),
        (
            "in.jsonl",
            '{"text": "Cu…", "full_text": "Cut short"}\n{"text": "Whole"}',
            ["Cut short", "Whole"],
        ),
        ("in.jsonl", '{"text": NaN, "image": NaN, "id": 1}', [""]),
        (
            "in.ndjson",
            '{"data": {"legacy": {"full_text": "Ours"}, "quoted": {"full_text": "No"}}}',
            ["Ours"],
        ),
        ("in.json", '[{"text": "First"}, {"text": "Second"}]', ["First", "Second"]),
        ("in.jsonl", '[\n{"text": "First"},\n{"text": "Second"}\n]', ["First", "Second"]),
        ("in.jsonl", '{"timestamp": 1, "attachments": [], "content": "Not Meta"}', ["Not Meta"]),
        ("in.json", '{"text": "First"}\n{"text": "Second"}', ["First", "Second"]),
        (
            "in.json",
            '{"name": "Chat", "messages": [{"text": "Hi", "photo": "(File not included.)"}]}',
            ["Hi"],
        ),
        (
            "in.json",
            '{"data": {"children": [{"data": {"title": "Head", "selftext": ""}}]}}',
            ["Head"],
        ),
    ],
)
def test_exports_as_platforms_write_them(tmp_path, name, saved, texts):
    (tmp_path / name).write_bytes(saved.encode())
    assert posts(tmp_path / name) == [Post(text) for text in texts]


@pytest.mark.parametrize(
    ("cell", "comments"),
    [
        ("[]", []),
        ('["Fake", "Source?"]', ["Fake", "Source?"]),
        ("['Fake', \"It's old\"]", ["Fake", "It's old"]),
        ('[{"body": "Fake", "score": 3}]', ["Fake"]),
        ("[泪]太可怕了\n[1] says no", ["[泪]太可怕了", "[1] says no"]),
    ],
)
def test_comments_as_a_list(tmp_path, cell, comments):
    write_table(tmp_path / "in.csv", [{"text": "a", "comments": cell}])
    assert posts(tmp_path / "in.csv") == [Post("a", None, comments)]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("utf-16", "café 停水"), ("gbk", "紧急通知明天停水"), ("cp1252", "The café is “closed”")],
)
def test_the_encodings_that_excel_saves(tmp_path, encoding, text):
    (tmp_path / "in.txt").write_bytes(f"id\ttext\r\n1\t{text}\r\n".encode(encoding))
    assert posts(tmp_path / "in.txt") == [Post(text)]


def test_columns_can_be_chosen_and_are_always_named(tmp_path, capsys):
    (tmp_path / "in.csv").write_text("Kopf,Rumpf,comments\nHead,Body,Hello\n")
    table = open_table(tmp_path / "in.csv", ["text=kopf", "text=Rumpf", "comments="])
    assert [table.post(row) for row in table.rows()] == [Post("Head\n\nBody")]
    assert capsys.readouterr().err == "Reading text from 'Kopf' and 'Rumpf'.\n"
    for choice, cause in (("image=Bild", "no column named Bild"), ("words=Kopf", "ROLE=NAME")):
        with pytest.raises(InputError, match=cause):
            open_table(tmp_path / "in.csv", ["text=Kopf", choice])


def test_a_workbook_says_what_it_could_not_give(tmp_path, photo):
    book = openpyxl.Workbook()
    for row in (["id", "text"], [1.29403047242783e18, "a"]):
        book.active.append(row)
    book.active.add_image(SheetImage(photo("coffee.png")), "C2")
    book.save(tmp_path / "in.xlsx")
    table = Table(tmp_path / "in.xlsx")
    assert [table.cell(row, "id") for row in table.rows()] == ["1294030472427830000"]
    assert table.notices()[1:] == [LONG_NUMBERS, PICTURES_INSIDE]


def test_a_workbook_with_a_title_and_another_sheet(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Monday")
    for row in (["Posts"], [], ["ID", "Tweet", "Comments"], [7, 2024, "a\nb"], [], [8, "=震惊"]):
        sheet.append(row)
    book.save(tmp_path / "in.xlsx")
    assert posts(tmp_path / "in.xlsx") == [Post("2024", None, ["a", "b"]), Post("=震惊")]
    book.copy_worksheet(sheet).title = "Tuesday"
    book.save(tmp_path / "in.xlsx")
    with pytest.raises(InputError, match="sheets Monday and Tuesday"):
        Table(tmp_path / "in.xlsx")


def test_json_lines_with_ragged_keys_and_a_broken_line(tmp_path):
    (tmp_path / "in.jsonl").write_text(
        '{"text": "a"}\n\n{oops\n{"comments": ["x", "y"], "text": "b"}'
    )
    table = Table(tmp_path / "in.jsonl")
    first, broken, last = table.rows()
    assert [table.post(first), table.post(last)] == [Post("a"), Post("b", None, ["x", "y"])]
    with pytest.raises(InputError, match="not a JSON object"):
        table.post(broken)


@pytest.mark.parametrize("cell", ["img\\a.png", "C:\\Users\\me\\img\\a.png", ' "img/a.png" '])
def test_windows_paths(tmp_path, cell):
    (tmp_path / "img").mkdir()
    (tmp_path / "img/a.png").touch()
    (tmp_path / "in.jsonl").write_text(json.dumps({"image_path": cell}))
    assert posts(tmp_path / "in.jsonl")[0].image == tmp_path / "img/a.png"


cells = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)


@given(st.lists(st.tuples(st.integers(0, 9).map(str), cells), max_size=5), st.sampled_from(",;\t"))
def test_whatever_is_written_is_read_back(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "property.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([("id", "text"), *rows])
    assert [tuple(row) for row in Table(path).rows()] == rows


@given(st.binary(max_size=60), st.sampled_from(["csv", "tsv", "json", "jsonl", "xlsx"]))
def test_any_bytes_give_rows_or_a_message(tmp_path_factory, junk, ending):
    path = tmp_path_factory.getbasetemp() / f"junk.{ending}"
    path.write_bytes(b'text\n{"text": "a"}\n' + junk)
    try:
        assert all(isinstance(cell, str) for row in Table(path).rows() for cell in row)
    except InputError as error:
        assert path.name in str(error)


def test_formulas_stay_text_and_numbers_stay_numbers():
    typed = ["=1+1", "@user hi", " +cmd", "-1+2", "-0.25", "a=b"]
    assert list(map(as_text, typed)) == ["'=1+1", "'@user hi", "' +cmd", "'-1+2", "-0.25", "a=b"]


def zipped(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "up.zip", "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in ({"posts.csv": "text\nhello\n"} | members).items():
            file.writestr(name, content)
    return [("up.zip", tmp_path / "up.zip")]


def test_an_upload_reaches_only_its_own_files(tmp_path):
    (tmp_path / "secret.png").write_text("secret")
    members = {"a/猫.png": "first", "b/猫.png": "second", "../out.png": "kept inside"}
    upload = Upload(zipped(tmp_path, members | {"__MACOSX/._posts.csv": ""}))
    assert upload.find_image("C:\\pictures\\B\\猫.PNG").read_text() == "second"
    assert upload.find_image("out.png").parent == upload.table.path.parent
    with pytest.raises(InputError, match=r"could be a/猫\.png or b/猫\.png"):
        upload.find_image("猫.png")
    for outside in (str(tmp_path / "secret.png"), "../secret.png", "secret.png", "/"):
        with pytest.raises(InputError, match="No image named"):
            upload.find_image(outside)
    upload.close()
    assert not upload.table.path.parent.exists()


def test_a_zip_from_chinese_windows_finds_its_picture_and_is_closed(tmp_path):
    ((_, path),) = uploads = zipped(tmp_path, {"XXXX1.jpg": "picture"})
    path.write_bytes(path.read_bytes().replace(b"XXXX", "图片".encode("gbk")))
    upload = Upload(uploads)
    assert upload.find_image("图片1.jpg").read_text() == "picture"
    upload.close()
    with pytest.raises(InputError, match="no column named") as refusal:
        Upload(uploads, {"text": ["absent"]})
    assert refusal.value.header == ["text"]
    assert str(path) not in [file.path for file in psutil.Process().open_files()]


def as_meta_writes(value):
    """Each byte of UTF-8 as an escape of its own."""
    return json.dumps(json.loads(json.dumps(value, ensure_ascii=False).encode().decode("latin-1")))


WORDS, ABSENT = "Café closed 停水 😀", "The picture stayed behind"


def tweet(number, text):
    media = {"media": [{"media_url_https": "https://pbs.example/media/A.jpg", "id_str": "9"}]}
    fields = {"id": number, "id_str": number, "full_text": text, "retweeted": False}
    return {"tweet": fields | {"entities": media, "extended_entities": media}}


def status(text, uri):
    media = {"uri": uri, "title": "Mobile uploads", "description": text}
    return {
        "timestamp": 1,
        "attachments": [{"data": [{"media": media}]}],
        "data": [{"update_timestamp": 1}, {"post": text}],
        "title": "Ann added a new photo.",
    }


def instagram(text, uri):
    return {"media": [{"uri": uri, "creation_timestamp": 1, "title": text}]}


def message(text, uri):
    return {"sender_name": "Ann", "timestamp_ms": 1, "content": text, "photos": [{"uri": uri}]}


DOWNLOADS = {
    "data/tweets.js": (
        f"window.YTD.tweets.part0 = {json.dumps([tweet('7', WORDS), tweet('8', ABSENT)])}",
        "data/tweets_media/7-A.jpg",
    ),
    "activity/posts/your_posts__check_ins__photos_and_videos_1.json": (
        as_meta_writes([status(WORDS, "activity/posts/media/a.jpg"), status(ABSENT, "b.jpg")]),
        "activity/posts/media/a.jpg",
    ),
    "activity/content/posts_1.json": (
        as_meta_writes(
            [instagram(WORDS, "media/a.jpg"), instagram("", "b.mp4") | {"title": ABSENT}]
        ),
        "media/a.jpg",
    ),
    "activity/messages/inbox/ann/message_1.json": (
        as_meta_writes(
            {
                "participants": [{"name": name} for name in "ABC"],
                "messages": [message(WORDS, "activity/a.jpg"), message(ABSENT, "b.jpg")],
                "title": "Neighbours",
            }
        ),
        "activity/a.jpg",
    ),
}


@pytest.mark.parametrize("name", DOWNLOADS)
def test_downloads_from_x_and_meta_unpacked_or_zipped(tmp_path, name):
    content, picture = DOWNLOADS[name]
    others = {} if "messages" in name else {"data/account.js": "", "profile.json": "{}"}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as file:
        for member, written in ({name: content, picture: "pixels"} | others).items():
            file.writestr(member, written)
        file.extractall(tmp_path)
    upload = Upload([("all.zip", tmp_path / "all.zip")])
    for table in (Table(tmp_path / name), upload.table):
        first, second = map(table.post, table.rows())
        assert (first.text, first.image.read_text(), second) == (WORDS, "pixels", Post(ABSENT))
        assert ONLY_IF_THERE in table.notices()
    upload.close()


def test_a_files_encoding_and_quoting_are_worked_out_once(tmp_path, monkeypatch):
    (tmp_path / "in.tsv").write_text('id\ttext\n1\t"Safe" says mayor\n')
    spies = {name: Mock(wraps=getattr(formats, name)) for name in ("_encoding", "_quotes_are_text")}
    for name, spy in spies.items():
        monkeypatch.setattr(formats, name, spy)
    table = Table(tmp_path / "in.tsv")
    assert list(table.rows()) == list(table.rows()) == [["1", '"Safe" says mayor']]
    assert [spy.call_count for spy in spies.values()] == [1, 1]


def test_zip_limits(tmp_path, monkeypatch):
    uploads = zipped(tmp_path, {"big.png": bytes(31 * 2**20), "small.png": ""})
    with pytest.raises(InputError, match="over 30 MB"):
        Upload(uploads).find_image("big.png")
    with pytest.raises(InputError, match="unpacks to more than 30 MB"):
        archive.open_zip(uploads[0][1], "up.zip", 30)
    monkeypatch.setattr(archive, "MAX_ZIP_FILES", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        Upload(uploads)


def test_quotes_that_may_join_the_rows_of_a_ragged_tsv_are_refused(tmp_path):
    (tmp_path / "in.tsv").write_text('text\tlabel\tnote\n"Open\tfake\nShut"\treal\tseen\n')
    with pytest.raises(InputError, match=r"by line 3\. A stray quote may have joined rows"):
        list(Table(tmp_path / "in.tsv").rows())
