"""The scheduler's answers to nginx."""

import json
from dataclasses import dataclass, field
from http import HTTPStatus

from access import Denied

ERROR_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "invalid_request_error",
    429: "rate_limit_error",
}
# It stands in for the chat page of a model that is not loaded. Any POST loads the model.
LOAD_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width">
<title>The model is not loaded</title>
<p id="note">This model loads on demand, and is not loaded now.</p>
<form>
  <label>API key, if one is needed: <input id="key" type="password"></label>
  <button>Load it</button>
</form>
<script>
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const note = document.getElementById("note");
    const headers = {"x-api-key": document.getElementById("key").value};
    note.textContent = "Loading. This may take some minutes.";
    const answer = await fetch("load" + location.search, {method: "POST", headers});
    if (answer.headers.has("X-Strixup-Node")) location.reload();
    else note.textContent = (await answer.json()).error.message;
  };
</script>
"""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str] = field(default_factory=dict)
    body: str = ""
    content_type: str = "application/json"

    def encoded(self) -> bytes:
        body = self.body.encode()
        headers = self.headers | {"Content-Length": str(len(body))}
        if body:
            headers["Content-Type"] = self.content_type
        status_line = f"HTTP/1.0 {self.status} {HTTPStatus(self.status).phrase}"
        lines = [status_line, *(f"{name}: {text}" for name, text in headers.items())]
        return "\r\n".join([*lines, "", ""]).encode("latin-1", "replace") + body


def error(denial: Denied) -> str:
    """In OpenAI's format."""
    fields = {"message": str(denial), "type": ERROR_TYPES.get(denial.status, "server_error")}
    return json.dumps({"error": fields | {"param": None, "code": denial.code}})


def model_entry(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "strixup"}


def unknown_model(name: str, known: list[str]) -> Denied:
    asked = f"There is no model {name[:100]!r}." if name else "The request names no model."
    message = (
        f"{asked} The models are {', '.join(known)}. /upstream/NAME/ reaches one's own routes."
    )
    return Denied(404, "model_not_found", message)
