"""Keeps llama.cpp serving with no controller: supervisor.py run|state|complete|clean"""

import sys
from typing import Any

from client import Client
from rounds import RpcWorker, ServerHead
from verbs import obey


def run(settings: dict[str, Any], client: Client) -> None:
    (RpcWorker(settings) if settings["rank"] else ServerHead(settings, client)).run()


if __name__ == "__main__":
    obey(sys.argv[1], Client, proof_tokens=8, run=run)
