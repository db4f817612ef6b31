import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from PIL import ExifTags
from PIL.ExifTags import Base

from seer_core import InputError, SeerError, provenance_of
from seer_core.evidence import credentials
from tests.evidence.pictures import IPTC, commented, exif, png, saved, source_type, xmp
from tests.evidence.signing import SOURCE_TYPES, Authority

SETTINGS = "a fox, 狐狸\nSteps: 20, Sampler: Euler a, CFG scale: 7, Seed: 1"
GRAPH = '{"3": {"class_type": "KSampler"}}'
TC260 = 'xmlns:x="http://www.tc260.org.cn/ns/AIGC/1.0/"'


@pytest.fixture
def read(tmp_path):
    def provenance(content):
        (tmp_path / "picture").write_bytes(content)
        return provenance_of(tmp_path / "picture")

    return provenance


@pytest.fixture(scope="module")
def authority():
    return Authority()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "BMP", "TIFF", "GIF"])
def test_a_bare_file_says_nothing(read, kind):
    found = read(saved(kind))
    assert (found.credentials, found.generated, found.sentences()) == ("none", False, [])


MADE = f"{SOURCE_TYPES}trainedAlgorithmicMedia"
LABELLED = {
    "IPTC label": [
        *(
            saved(k, xmp=source_type("compositeSynthetic"))
            for k in ("JPEG", "WEBP", "AVIF", "HEIF")
        ),
        saved("TIFF", tiffinfo={700: source_type("trainedAlgorithmicMedia")}),
        png("XML:com.adobe.xmp", source_type("compositeWithTrainedAlgorithmicMedia").decode()),
        saved(xmp=xmp(IPTC, f"<x:DigitalSourceType>\n{MADE}\n</x:DigitalSourceType>")),
        saved(xmp=xmp(IPTC, f'<x:DigitalSourceType rdf:resource="{MADE}"/>')),
    ],
    "Stable Diffusion settings": [
        png("parameters", SETTINGS),
        commented(b"UNICODE\0" + SETTINGS.encode("utf-16-be")),
        commented(b"UNICODE\0" + SETTINGS.encode("utf-16-le"), "WEBP"),
        saved("GIF", comment=SETTINGS),
    ],
    "ComfyUI workflow": [
        png("prompt", GRAPH),
        png("prompt", GRAPH, b"comf"),
        saved("WEBP", exif=exif({Base.Model: f"prompt:{GRAPH}"})),
    ],
    "Midjourney job": [png("Description", "a fox Job ID: 0a1b2c3d-1111-2222-3333-444455556666")],
    "China's AIGC label": [
        png("AIGC", '{"Label": "1"}'),
        commented(b"ASCII\0\0\0" + b'{"AIGC": {"Label": "1"}}'),
        saved(xmp=xmp(f"""{TC260} x:AIGC='{{"Label":"AI生成"}}'""")),
    ],
}


@pytest.mark.parametrize("label", LABELLED)
def test_a_generators_label_is_found_wherever_it_is_written(read, label):
    found = [read(content) for content in LABELLED[label]]
    assert [(x.generated, x.labels, x.camera) for x in found] == [(True, [label], None)] * len(
        found
    )


def test_other_labels_do_not_mean_generated(read):
    others = [
        saved(xmp=source_type("algorithmicMedia")),
        saved(xmp=xmp(f'xmlns:x="urn:other" x:DigitalSourceType="{MADE}"')),
        png("parameters", "Steps: 10,000 today"),
        png("prompt", "Say cheese"),
        commented(b'ASCII\0\0\0{"Label": "holiday"}'),
        png("AIGC", '{"Label": "2"}'),
    ]
    assert [read(content).generated for content in others] == [False] * 6
    assert "may have been made with AI" in read(others[-1]).sentences()[0]


def test_a_cameras_record_is_told_without_its_place(read):
    camera = {Base.Make: "NIKON CORPORATION", Base.Model: "NIKON D90", Base.Software: "Ed\x1bit 2"}
    place = {ExifTags.GPS.GPSLatitude: (48.0, 51.0, 29.0)}
    found = read(saved(exif=exif(camera, {Base.DateTimeOriginal: "2014:07:17 16:20:03"}, place)))
    assert found.taken == "2014-07-17T16:20:03"
    assert found.sentences() == [
        "The file says that it was taken on 2014-07-17 with NIKON D90.",
        "The software that it names is Ed it 2.",
        "It records a location, which is not shown.",
    ]
    assert "48" not in json.dumps(found.to_dict())


def test_broken_or_unset_metadata_is_no_finding(read):
    broken = [
        saved(exif=exif({Base.DateTime: "2020:01:01 00:00:00"})),
        saved(exif=exif(detail={Base.DateTimeOriginal: "0000:00:00 00:00:00"})),
        saved(exif=b"Exif\0\0not a directory", xmp=b"<unclosed"),
        saved()[:-2],
    ]
    assert [read(content).sentences() for content in broken] == [[]] * 4
    with pytest.raises(InputError, match="could not be read"):
        read(b"no picture")


def test_a_signer_is_vouched_for_only_by_the_trust_list(read, authority, tmp_path, monkeypatch):
    signed = authority.sign(saved())
    found = read(signed)
    assert (found.credentials, found.signer, found.generated) == ("valid", "Test Studio", False)
    assert "unverified" in found.sentences()[0]
    monkeypatch.setenv(credentials.ANCHORS, str(tmp_path / "anchors.pem"))
    with pytest.raises(SeerError, match="PEM certificates"):
        read(signed)
    for anchor, state in ((authority, "trusted"), (Authority(), "valid")):
        (tmp_path / "anchors.pem").write_text(anchor.root)
        assert read(signed).credentials == state


def test_changed_or_garbled_credentials_do_not_verify(read, authority):
    signed = authority.sign(saved())
    changed = signed[:-20] + bytes([signed[-20] ^ 1]) + signed[-19:]
    garbled = signed.replace(b"cbor", b"junk")
    assert [read(each).credentials for each in (changed, garbled)] == ["invalid"] * 2
    wholes = [read(authority.sign(saved(), ingredient=part)) for part in (signed, changed)]
    assert [(x.credentials, x.invalid_part) for x in wholes] == [("valid", False), ("valid", True)]


def test_credentials_tell_of_generation_in_the_picture_or_its_parts(read, authority):
    generated = authority.sign(saved(), "trainedAlgorithmicMedia")
    for content in (generated, authority.sign(saved(), "composite", ingredient=generated)):
        assert read(content).labels == ["Content Credentials"]


def test_an_address_in_the_image_is_never_fetched(read, monkeypatch):
    asked = []

    class Host(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Host) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/manifest"
        content = saved(
            xmp=xmp(f'xmlns:dcterms="http://purl.org/dc/terms/" dcterms:provenance="{address}"')
        )
        found = read(content).credentials, [*asked]
        # Without the settings it is fetched, so this test can fail.
        monkeypatch.setattr(credentials, "OFFLINE", {})
        read(content)
        server.shutdown()
    assert (found, asked) == (("remote", []), ["/manifest"])
