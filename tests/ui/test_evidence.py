import json
from urllib.parse import unquote

from PIL import ExifTags
from PIL.ExifTags import Base
from playwright.sync_api import expect

from tests.evidence.pictures import exif, saved, source_type
from tests.ui.steps import add_image, check, download_report


def test_evidence_stands_above_the_verdict_and_in_the_report(page, tmp_path):
    tags = exif(
        {Base.Model: "<b>Cam</b>"},
        {Base.DateTimeOriginal: "2014:07:17 16:20:03"},
        {ExifTags.GPS.GPSLatitude: (48.0, 51.0, 29.0)},
    )
    (tmp_path / "a.jpg").write_bytes(saved(exif=tags, xmp=source_type("trainedAlgorithmicMedia")))
    add_image(page, tmp_path / "a.jpg")
    check(page, 'Claim "yours" & more/less? https://paypa1.com/x')
    found = page.locator(".findings")
    for said in ("edited with AI", "2014-07-17 with <b>Cam</b>", "paypa1.com looks like paypal"):
        expect(found).to_contain_text(said)
    assert found.bounding_box()["y"] < page.locator(".verdict").bounding_box()["y"]
    address = page.get_by_role("link", name="Fact Check Explorer").get_attribute("href")
    assert unquote(address.rpartition("/")[2]) == 'Claim "yours" & more/less?'
    html, data = (each.path().read_text("utf-8") for each in download_report(page))
    assert "2014-07-17 with &lt;b&gt;Cam" in html
    assert json.loads(data)["provenance"]["has_location"]
    check(page, "No link is left")
    expect(found).not_to_contain_text("paypa1.com")
