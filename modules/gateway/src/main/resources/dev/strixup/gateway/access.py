"""Who may use the API: keys, web pages and host names."""

import hashlib
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

# A browser sends no key for a chat page's own files.
PAGE_FILE = re.compile(
    r"/|(?!/v1/)(/[\w@-][\w@.-]*)+\.(html|m?js|css|svg|png|ico|woff2?|ttf|webmanifest)", re.ASCII
)
HEALTH = "/health"
# No outside DNS server can point one of these names at this machine.
LOOPBACK_NAME = re.compile(
    r"(.+\.)?localhost|127(\.\d+){3}|::1|host\.(docker|containers)\.internal"
)
PRIVATE_NAME = re.compile(r"[^.]+|\d+(\.\d+){3}|.+\.(local|lan|internal|home\.arpa)")
NO_KEY = "none"


class Denied(Exception):
    def __init__(self, status: int, code: str, message: str, origin: str = "") -> None:
        super().__init__(message)
        self.status, self.code, self.origin = status, code, origin


@dataclass(frozen=True)
class Request:
    """A client's request, as nginx describes it."""

    method: str
    uri: str
    headers: dict[str, str]

    def header(self, name: str) -> str:
        return self.headers.get(name, "")

    def path(self) -> str:
        return self.uri.partition("?")[0]

    def has_body(self) -> bool:
        """nginx keeps a body in memory, so nobody may send one without a key."""
        return self.header("x-body") not in ("", "0")

    def is_preflight(self) -> bool:
        return self.method == "OPTIONS" and bool(self.header("origin")) and not self.has_body()

    def only_reads(self) -> bool:
        """A WebSocket begins with a GET too."""
        return self.method in ("GET", "HEAD") and not (self.has_body() or self.header("x-upgrade"))

    def is_public(self) -> bool:
        reads = self.method in ("GET", "HEAD") and not self.has_body()
        return reads and (self.path() == HEALTH or bool(PAGE_FILE.fullmatch(self.path())))

    def host_name(self) -> str:
        return re.sub(r":\d*$", "", self.header("x-host").lower()).strip("[]")

    def offered_keys(self) -> list[str]:
        scheme, _, token = self.header("authorization").partition(" ")
        return [token.strip() if scheme.lower() == "bearer" else "", self.header("x-api-key")]


@dataclass(frozen=True)
class Caller:
    """`key` is a key's name, or empty for a request that needs none. `origin` may read answers."""

    key: str
    origin: str


@dataclass(frozen=True)
class Policy:
    # The keys' names, by the SHA-256 of each key.
    keys: dict[str, str]
    origins: list[str]
    allow_no_key: bool

    def admit(self, request: Request) -> Caller:
        # This is the address that the client dialled, so a change of `listen` leaves no gap.
        local = request.header("x-address").startswith(("127.", "unix:"))
        if not self.keys and not self.allow_no_key and local:
            self.check_host(request)
        origin = self.check_page(request)
        if request.is_preflight() or request.is_public():
            return Caller("", origin)
        if not self.keys and (local or self.allow_no_key):
            return Caller(NO_KEY, origin)
        for key in request.offered_keys():
            if name := self.keys.get(hashlib.sha256(key.encode("latin-1")).hexdigest()):
                return Caller(name, origin)
        message = "A valid API key is needed, as Authorization: Bearer KEY or as x-api-key."
        raise Denied(401, "invalid_api_key", message, origin)

    def check_host(self, request: Request) -> None:
        """A web page can point its own host name at 127.0.0.1, and is then of the same origin."""
        name = request.host_name()
        listed = [urlsplit(origin).hostname for origin in self.origins]
        if not LOOPBACK_NAME.fullmatch(name) and name not in listed:
            message = (
                "Without a key, the API answers only under a loopback host name, such as localhost."
                " Add a key under gateway.keys, or list this address under gateway.origins."
            )
            raise Denied(403, "host_not_allowed", message)

    def check_page(self, request: Request) -> str:
        """The origin of the web page that has sent the request, if it is allowed."""
        origin = request.header("origin")
        if origin.lower() in self.origins or self.is_own(origin, request):
            return origin
        # Browsers send no origin for an image or a script, but they do say where it is for.
        embedded = (
            request.header("sec-fetch-site") in ("cross-site", "same-site")
            and request.header("sec-fetch-dest") != "document"
        )
        if origin or embedded:
            message = "This web page may not use the API. List its origin under gateway.origins."
            raise Denied(403, "origin_not_allowed", message)
        return ""

    def is_own(self, origin: str, request: Request) -> bool:
        """The scheme is not compared, since the owner's own proxy may add TLS."""
        if not origin or origin.lower().partition("://")[2] != request.header("x-host").lower():
            return False
        name = request.host_name()
        return bool(self.keys or LOOPBACK_NAME.fullmatch(name) or PRIVATE_NAME.fullmatch(name))
