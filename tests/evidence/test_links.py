import pytest
from hypothesis import given
from hypothesis import strategies as st

from seer_core.evidence.links import LinkWarning, link_warnings


@pytest.mark.parametrize(
    ("text", "host", "resembles"),
    [
        ("Sign in at https://paypa1.com/login now", "paypa1.com", "paypal.com"),
        ("Sign in at PAYPAI.COM.", "paypai.com", "paypal.com"),
        ("请登录taobao-vip.top领取", "taobao-vip.top", "taobao.com"),
        ("http://apple.com.id-check.xyz", "apple.com.id-check.xyz", "apple.com"),
        ("https://apple.com@example.net/", "example.net", "apple.com"),
        ("https://\u0430pple.com", "xn--pple-43d.com", "apple.com"),
        ("https://xn--pple-43d.com", "xn--pple-43d.com", "apple.com"),
        ("see\nrnicro\u200bsoft.com", "rnicrosoft.com", "microsoft.com"),
        ("mail help@gooogle.com", "gooogle.com", "google.com"),
        ("abcnews.com.co/story", "abcnews.com.co", "abcnews.go.com"),
        ("netflix.pages.dev", "netflix.pages.dev", "netflix.com"),
    ],
)
def test_a_look_alike_names_what_it_imitates(text, host, resembles):
    assert link_warnings(text) == [LinkWarning(host, "look_alike", resembles)]


@pytest.mark.parametrize(
    "text",
    [
        "https://www.paypal.com/signin and news.bbc.co.uk and amazon.de and google.com.br",
        "https://apple.stackexchange.com/q/1 apple-orchard.org finance.com routers.net",
        "https://web.archive.org/web/2020/https://paypa1.com https://t.co/abc",
        "I use Google.Today it is slow. Version 1.2.3, in paypal.txt",
    ],
)
def test_ordinary_addresses_and_prose_get_no_warning(text):
    assert link_warnings(text) == []


def test_a_shortener_is_named_once():
    assert link_warnings("bit.ly/a HTTPS://BIT.LY/b") == [LinkWarning("bit.ly", "shortened")]


@given(st.lists(st.sampled_from(["https://", "paypal", "xn--", "com", *".-@/éß "])).map("".join))
def test_a_warning_never_names_the_real_site(text):
    assert "paypal.com" not in [warning.host for warning in link_warnings(f"{text} paypal.com")]
