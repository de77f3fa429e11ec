"""Reads from a request which of several models it is for, and which conversation it belongs to."""

import hashlib
import json
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, unquote

from servers import Wish

ONE_MODELS_ROUTES = re.compile(r"/upstream/([^/?]+)(/.*)", re.DOTALL)
FORM_FIELD = re.compile(rb'; ?name="?model"?\r\n(?:[^\r\n]+\r\n)*\r\n([^\r\n]{1,200})\r\n')
# A longer prompt that is no chat is taken to go on from one with the same beginning.
OPENING_CHARACTERS = 256


def split_uri(uri: str) -> tuple[str, str]:
    """The model that /upstream/NAME/... names, if any, and what the server is to be asked for."""
    found = ONE_MODELS_ROUTES.fullmatch(uri)
    return (unquote(found[1]), found[2]) if found else ("", uri)


def read(body_file: str, query: str) -> Wish:
    """nginx has saved the body, in memory."""
    in_query = parse_qs(query).get("model", [""])[0]
    body = Path(body_file).read_bytes() if body_file else b""
    if body.startswith(b"--") and (field := FORM_FIELD.search(body)):
        return Wish(field[1].decode(errors="replace"))
    with suppress(ValueError, RecursionError):
        fields = json.loads(body)
        if isinstance(fields, dict):
            model, text = fields.get("model"), opening(fields)
            digest = hashlib.sha256(text.encode(errors="replace")).hexdigest() if text else ""
            return Wish(model if isinstance(model, str) and model else in_query, digest)
    return Wish(in_query)


def opening(fields: dict[str, object]) -> str:
    """The user's first words. A system prompt is shared by many, or changes with every request."""
    turns = fields.get("messages") or fields.get("input")
    for turn in turns if isinstance(turns, list) else []:
        if isinstance(turn, dict) and turn.get("role") == "user":
            return text_of(turn.get("content"))
    prompt = fields.get("prompt")
    return prompt[:OPENING_CHARACTERS] if isinstance(prompt, str) else ""


def text_of(content: object) -> str:
    """Only the text counts, since clients move their cache marks from one turn to the next."""
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""
