"""Prints the ports that take a connection: answering.py ADDRESS PORT..."""

import socket
import sys
from concurrent.futures import ThreadPoolExecutor


def answers(port):
    try:
        socket.create_connection((sys.argv[1], int(port)), timeout=3).close()
    except OSError:
        return ""
    return port


with ThreadPoolExecutor(len(sys.argv)) as pool:
    print(*filter(None, pool.map(answers, sys.argv[2:])))
