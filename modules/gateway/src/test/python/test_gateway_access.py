"""Who is let in. Each table gives a key's name, "" for a request that needs none, or a refusal."""

import hashlib
import runpy

import pytest

from strixlab.gateway import SOURCE

ACCESS = runpy.run_path(str(SOURCE / "access.py"))
KEYS = {"ann": "anns-key", "bob": "bobs-key"}
PAGE = "https://chat.example"
NO_KEY, BAD_HOST, BAD_PAGE = "invalid_api_key", "host_not_allowed", "origin_not_allowed"


def outcome(line="POST /v1/chat/completions", *, keys=None, allow_no_key=False, **headers):
    digests = {hashlib.sha256(key.encode()).hexdigest(): name for name, key in (keys or {}).items()}
    given = {"x_host": "localhost:8000", "x_address": "127.0.0.1"} | headers
    request = ACCESS["Request"](
        *line.split(), {name.replace("_", "-"): value for name, value in given.items()}
    )
    try:
        return ACCESS["Policy"](digests, [PAGE], allow_no_key).admit(request).key
    except ACCESS["Denied"] as denial:
        return denial.code


@pytest.mark.parametrize(
    ("authorization", "api_key", "expected"),
    [
        ("Bearer anns-key", "", "ann"),
        ("bearer  bobs-key ", "", "bob"),
        ("", "bobs-key", "bob"),
        ("Bearer placeholder", "bobs-key", "bob"),
        ("", "", NO_KEY),
        ("Bearer", "", NO_KEY),
        ("anns-key", "", NO_KEY),
        ("Basic anns-key", "", NO_KEY),
        ("Bearer anns-ke", "ann", NO_KEY),
        ("Bearer ANNS-KEY", "\xff", NO_KEY),
        (f"Bearer {hashlib.sha256(b'anns-key').hexdigest()}", "", NO_KEY),
    ],
)
def test_a_key_counts_in_either_header(authorization, api_key, expected):
    assert outcome(keys=KEYS, authorization=authorization, x_api_key=api_key) == expected


@pytest.mark.parametrize(
    ("keys", "allow_no_key", "address", "expected"),
    [
        ({}, False, "127.0.0.1", "none"),
        ({}, False, "unix:strixup-gateway/tunnel.sock", "none"),
        ({}, False, "192.0.2.1", NO_KEY),
        ({}, True, "192.0.2.1", "none"),
        (KEYS, True, "192.0.2.1", NO_KEY),
        (KEYS, False, "unix:strixup-gateway/tunnel.sock", NO_KEY),
    ],
)
def test_who_needs_no_key(keys, allow_no_key, address, expected):
    assert outcome(keys=keys, allow_no_key=allow_no_key, x_address=address) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("GET /", ""),
        ("HEAD /health", ""),
        ("GET /index.html?v=2", ""),
        ("GET /_app/immutable/bundle.a1-b.js", ""),
        ("POST /", NO_KEY),
        ("DELETE /index.html", NO_KEY),
        ("OPTIONS /v1/models", NO_KEY),
        ("GET /metrics", NO_KEY),
        ("GET /health/", NO_KEY),
        ("GET /props?.js", NO_KEY),
        ("GET /props#.js", NO_KEY),
        ("GET /props;.js", NO_KEY),
        ("GET /props%3F.js", NO_KEY),
        ("GET /config.json", NO_KEY),
        ("GET /v1/responses/a.js", NO_KEY),
        ("GET //v1/responses/a.js", NO_KEY),
        ("GET /./v1/responses/a.js", NO_KEY),
        ("GET /a/../v1/responses/a.js", NO_KEY),
        ("GET /%761/responses/a.js", NO_KEY),
    ],
)
def test_only_a_pages_files_and_health_are_public(line, expected):
    assert outcome(line, keys=KEYS) == expected


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        ("localhost", "none"),
        ("LOCALHOST:1", "none"),
        ("app.localhost:8000", "none"),
        ("127.0.0.2:8000", "none"),
        ("[::1]", "none"),
        ("[::1]:8000", "none"),
        ("host.docker.internal:8000", "none"),
        ("chat.example", "none"),
        ("", BAD_HOST),
        ("other.example:8000", BAD_HOST),
        ("localhost.other.example", BAD_HOST),
        ("127.0.0.1.other.example", BAD_HOST),
        ("notlocalhost", BAD_HOST),
    ],
)
def test_without_a_key_the_host_name_must_be_loopbacks_or_listed(host, expected):
    assert outcome(x_host=host) == expected
    assert outcome(x_host=host, keys=KEYS, x_api_key="anns-key") == "ann"


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"origin": PAGE, "sec_fetch_site": "cross-site"}, True),
        ({"origin": "http://localhost:8000"}, True),
        ({"origin": "https://localhost:8000"}, True),
        ({"sec_fetch_site": "same-origin", "sec_fetch_dest": "script"}, True),
        ({"sec_fetch_site": "cross-site", "sec_fetch_dest": "document"}, True),
        ({"origin": "http://localhost:3000"}, False),
        ({"origin": "http://chat.example"}, False),
        ({"origin": f"{PAGE}.other.example"}, False),
        ({"origin": "null"}, False),
        ({"sec_fetch_site": "cross-site", "sec_fetch_dest": "image"}, False),
        ({"sec_fetch_site": "same-site", "sec_fetch_dest": "iframe"}, False),
    ],
)
def test_a_web_page_must_be_listed_or_the_gateways_own(headers, allowed):
    assert outcome(**headers) == ("none" if allowed else BAD_PAGE)
    assert outcome(keys=KEYS, x_api_key="anns-key", **headers) == ("ann" if allowed else BAD_PAGE)


@pytest.mark.parametrize(
    ("host", "expected"),
    [("head", "none"), ("192.0.2.1:8000", "none"), ("head.lan", "none"), ("a.example", BAD_PAGE)],
)
def test_an_open_api_takes_no_public_name_for_its_own(host, expected):
    page = {"x_host": host, "origin": f"http://{host}", "x_address": "192.0.2.1"}
    assert outcome(allow_no_key=True, **page) == expected
    assert outcome(keys=KEYS, x_api_key="anns-key", **page) == "ann"
