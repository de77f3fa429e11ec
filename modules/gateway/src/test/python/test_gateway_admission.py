"""What the real nginx and scheduler let in."""

import socket
import ssl
from http.client import HTTPSConnection

import pytest
from gateway_site import CHAT, KEY, STREAM, TOKENS, opened, refusal, tokens

from strixlab.commands import run
from strixlab.gateway import MODEL

PAGE = "https://chat.example"
NO_KEY = (401, "invalid_api_key")
ALLOWED = "Access-Control-Allow-Origin"


@pytest.fixture
def site():
    with opened() as site:
        yield site


def test_a_key_works_in_either_header_and_never_reaches_the_engine(site):
    assert site.ask().status == site.ask(key="", X_Api_Key=KEY).status == 200
    assert site.ask(X_Api_Key=KEY, Anthropic_Version="1").status == 200
    answer = site.ask(key="wrong")
    assert answer.getheader("WWW-Authenticate") == "Bearer"
    assert refusal(answer) == refusal(site.ask(key="")) == NO_KEY

    assert len(site.engine.received) == 3
    assert site.engine.received[-1].headers["Anthropic-Version"] == "1"
    for request in site.engine.received:
        assert "Authorization" not in request.headers
        assert KEY not in str(request.headers)


def test_a_revoked_key_is_refused_at_once_on_an_open_connection_too(site):
    connection = site.connect()
    assert site.ask(over=connection).read() == b"{}"
    site.gateway.set_keys({"bob": "bobs-key"})
    assert refusal(site.ask(over=connection)) == NO_KEY
    assert site.ask(key="bobs-key").status == 200


def test_a_waiting_request_is_refused_once_its_key_is_revoked(site):
    site.gateway.set_keys({"ann": KEY, "bob": "bobs-key"})
    site.gateway.list_server("starting")
    anns, bobs = site.waiter(), site.send("POST /bob", key="bobs-key")
    site.expect(requests_waiting=2)
    site.gateway.set_keys({"ann": "anns-new-key", "bob": "bobs-key"})
    assert refusal(anns.getresponse()) == NO_KEY

    site.gateway.list_server("open")
    assert bobs.getresponse().status == 200
    assert site.paths() == ["/bob"]


def test_a_key_that_is_revoked_during_the_upload_is_refused(site):
    connection = site.send(Content_Length="2", Expect="100-continue")
    assert b" 100 " in connection.sock.recv(100)
    site.gateway.set_keys({"bob": "bobs-key"})
    connection.send(b"{}")
    assert refusal(connection.getresponse()) == NO_KEY


@pytest.mark.parametrize("line", [f"POST {CHAT}", "GET /health", "GET /a.js", f"OPTIONS {CHAT}"])
def test_a_body_without_a_key_is_refused_before_it_is_sent(site, line):
    site.gateway.set_policy(origins=[PAGE])
    for announced in ({"Content_Length": "100000000"}, {"Transfer_Encoding": "chunked"}):
        assert refusal(site.ask(line, key="", Origin=PAGE, **announced)) == NO_KEY


def test_a_body_over_the_limit_is_refused(site):
    too_large = (413, "request_too_large")
    assert refusal(site.ask(Content_Length=str(128 * 2**20 + 1))) == too_large
    connection = site.send(Transfer_Encoding="chunked")
    connection.send(b"8000001\r\nx")
    assert refusal(connection.getresponse()) == too_large
    assert site.paths() == []


def test_only_a_listed_page_may_read_answers_and_errors(site):
    site.gateway.set_policy(origins=[PAGE])
    foreign = site.ask(Origin="https://other.example")
    assert foreign.getheader(ALLOWED) is None
    assert refusal(foreign) == (403, "origin_not_allowed")
    embedded = site.ask("GET /props", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="image")
    assert refusal(embedded) == (403, "origin_not_allowed")
    assert site.paths() == []

    assert site.ask().getheader(ALLOWED) is None
    answers = [site.ask(Origin=PAGE), site.ask(Origin=PAGE, key="")]
    site.engine.crash()
    answers.append(site.ask(Origin=PAGE))
    assert [answer.status for answer in answers] == [200, 401, 503]
    assert {answer.getheader(ALLOWED) for answer in answers} == {PAGE}


def test_a_preflight_needs_neither_a_key_nor_the_engine(site):
    site.gateway.set_policy(origins=[PAGE])
    site.gateway.list_server("starting")
    asking = {"key": "", "Access_Control_Request_Headers": "authorization,content-type"}
    answer = site.ask(f"OPTIONS {CHAT}", Origin=PAGE, **asking)

    assert (answer.status, answer.getheader(ALLOWED)) == (204, PAGE)
    assert answer.getheader("Access-Control-Allow-Headers") == "authorization,content-type"
    assert "POST" in answer.getheader("Access-Control-Allow-Methods")
    assert site.ask(f"OPTIONS {CHAT}", Origin="https://other.example", **asking).status == 403


def test_without_keys_the_host_name_is_checked(site):
    site.gateway.set_keys({})
    assert site.ask(key="", Host="localhost:1", Origin="http://localhost:1").status == 200
    rebound = site.ask(key="", Host="other.example", X_Host="localhost", X_Address="192.0.2.1")
    assert refusal(rebound) == (403, "host_not_allowed")


def test_page_files_need_no_key_and_never_wait(site):
    public = ["/", "/health", "/_app/bundle.js?v=1"]
    for path in [*public, f"/upstream/{MODEL}/"]:
        assert site.ask(f"GET {path}", key="").status == 200
    assert site.ask("GET /health", key="", Content_Length="0").status == 200
    site.gateway.order("hold/run/0")
    assert refusal(site.ask("GET /", key="")) == (503, "server_away")
    assert site.paths() == [*public, "/", "/health"]


def test_no_route_of_the_api_is_public_however_it_is_spelt(site):
    for path in [
        "/v1/models",
        "/metrics",
        "/slots",
        "/v1/responses/a.js",
        "//v1/responses/a.js",
        "/%76%31/responses/a.js",
        "/v1%2Fresponses/a.js",
        "/a/../v1/responses/a.js",
        "/a.js/../slots",
        "/slots/../health",
        "/slots?/a.js",
        "/slots#/a.js",
        "/slots%3F/a.js",
        "/slots;a.js",
        "http://localhost/v1/responses/a.js",
        f"/upstream/{MODEL}/v1/responses/a.js",
        f"/upstream/{MODEL}//v1/responses/a.js",
        f"/upstream/{MODEL}/slots",
    ]:
        answer = site.ask(f"GET {path}", key="", X_Uri="/health", X_Key="ann")
        assert refusal(answer) == NO_KEY, path
    assert site.paths() == []


def test_a_client_cannot_give_the_scheduler_orders(site):
    assert site.ask("GET /hold/client", X_Ticket="").read() == b"{}"
    assert site.ask("GET /_strixup/check").status == 404
    assert not site.gateway.order()["held"]


def test_tls_begins_with_a_reload_and_the_tunnel_stays_plain(site, tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=head -addext subjectAltName=IP:127.0.0.1"
    run("openssl", *request.split(), "-keyout", key, "-out", certificate)
    site.gateway.configure_nginx(certificate.read_text() + key.read_text())
    site.gateway.reload_nginx()

    trust = ssl.create_default_context(cafile=certificate)
    secure = HTTPSConnection("127.0.0.1", site.gateway.port, timeout=10, context=trust)
    assert tokens(site.ask(body=STREAM, over=secure)) == TOKENS
    assert site.ask().status == 400

    tunnel = site.connect()
    tunnel.sock = socket.socket(socket.AF_UNIX)
    tunnel.sock.connect(str(site.gateway.tunnel_socket))
    assert tokens(site.ask(body=STREAM, over=tunnel)) == TOKENS
    assert refusal(site.ask(key="", over=tunnel)) == NO_KEY
