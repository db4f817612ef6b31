"""Sites that scams often imitate, and services that shorten links."""

# Each name's own domains. The first is the one that a warning names.
IMITATED = {
    "abcnews": ("abcnews.go.com", "abcnews.com"),
    "airbnb": ("airbnb.com",),
    "alipay": ("alipay.com",),
    "aljazeera": ("aljazeera.com", "aljazeera.net"),
    "amazon": ("amazon.com", "aboutamazon.com"),
    "apnews": ("apnews.com",),
    "apple": ("apple.com", "apple.news", "apple.co"),
    "bankofamerica": ("bankofamerica.com",),
    "barclays": ("barclays.co.uk", "barclays.com"),
    "bbc": ("bbc.com", "bbc.co.uk"),
    "binance": ("binance.com",),
    "bloomberg": ("bloomberg.com", "bloomberg.org"),
    "cdc": ("cdc.gov",),
    "chase": ("chase.com",),
    "cnn": ("cnn.com",),
    "coinbase": ("coinbase.com",),
    "dhl": ("dhl.com",),
    "ebay": ("ebay.com",),
    "facebook": ("facebook.com",),
    "fedex": ("fedex.com",),
    "foxnews": ("foxnews.com",),
    "google": ("google.com", "google.org"),
    "hsbc": ("hsbc.com",),
    "icbc": ("icbc.com.cn", "icbc.com"),
    "icloud": ("icloud.com",),
    "instagram": ("instagram.com",),
    "irs": ("irs.gov",),
    "lemonde": ("lemonde.fr",),
    "linkedin": ("linkedin.com",),
    "metamask": ("metamask.io",),
    "microsoft": ("microsoft.com",),
    "netflix": ("netflix.com",),
    "nytimes": ("nytimes.com",),
    "paypal": ("paypal.com", "paypal.me"),
    "reuters": ("reuters.com",),
    "royalmail": ("royalmail.com",),
    "santander": ("santander.com",),
    "spiegel": ("spiegel.de",),
    "taobao": ("taobao.com",),
    "telegram": ("telegram.org", "telegram.me", "telegram.com"),
    "theguardian": ("theguardian.com",),
    "tiktok": ("tiktok.com",),
    "twitter": ("twitter.com",),
    "usps": ("usps.com", "usps.gov"),
    "walmart": ("walmart.com",),
    "washingtonpost": ("washingtonpost.com",),
    "weibo": ("weibo.com",),
    "wellsfargo": ("wellsfargo.com",),
    "whatsapp": ("whatsapp.com", "whatsapp.net"),
    "who": ("who.int",),
    "xinhuanet": ("xinhuanet.com",),
    "youtube": ("youtube.com", "youtube-nocookie.com"),
}
# Also words or initials that others may fairly use in a longer name.
ORDINARY = {"apple", "cdc", "chase", "santander", "spiegel", "telegram", "who"}
# Country endings that are sold to anyone. Under any other, a name is taken for its local site.
OPEN_ENDINGS = {"cc", "cf", "co", "ga", "gq", "io", "me", "ml", "pm", "pw", "tk", "to", "ws"}
# Not t.co and t.cn: X and Weibo wrap every link in those.
SHORTENERS = set(
    "adf.ly bit.do bit.ly buff.ly clck.ru cutt.ly dwz.cn goo.gl is.gd ow.ly qrco.de rb.gy "
    "rebrand.ly s.id shorturl.at t.ly tiny.cc tiny.one tinyurl.com url.cn v.gd".split()
)
