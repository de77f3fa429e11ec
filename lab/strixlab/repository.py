"""Serves a folder of packages to the nodes."""

import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from strixlab.instance import GATEWAY


class Server(ThreadingHTTPServer):
    # All nodes may call at once. Beyond the usual 5, the rest would wait for TCP to try again.
    request_queue_size = 256


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"


if __name__ == "__main__":
    Server((GATEWAY, 80), partial(Handler, directory=sys.argv[1])).serve_forever()
