"""A stand-in for ssh, as links.py uses it. The other node is the folder $OTHER_NODE.

The master runs the command, and forwards each socket that a later call names on its control path.
"""

import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

OTHER_NODE = Path(os.environ["OTHER_NODE"])


def in_background(work, *arguments):
    threading.Thread(target=work, args=arguments, daemon=True).start()


def listen(path):
    Path(path).unlink(missing_ok=True)
    return socket.create_server(path, family=socket.AF_UNIX)


def dial(path):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(path)
    return connection


def copy(source, sink):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_RDWR)


def forward(listener, remote):
    while True:
        near = listener.accept()[0]
        if (OTHER_NODE / "no-forwarding").exists():
            near.close()
            continue
        far = dial(remote)
        in_background(copy, near, far)
        in_background(copy, far, near)


def take_requests(control):
    while True:
        with control.accept()[0] as caller:
            local, remote = caller.recv(4096).decode().split(":")
            in_background(forward, listen(local), remote)


def main(arguments):
    control = next(it for it in arguments if it.startswith("-oControlPath=")).partition("=")[2]
    if "-Oforward" in arguments:
        master = dial(control)
        master.sendall(arguments[arguments.index("-L") + 1].encode())
        master.recv(1)
        return
    in_background(take_requests, listen(control))
    (OTHER_NODE / "ssh.pid").write_text(str(os.getpid()))
    print("A start-up file's greeting, without an end of line", end="", flush=True)
    home = {"stderr": subprocess.DEVNULL, "cwd": OTHER_NODE, "env": {"XDG_RUNTIME_DIR": OTHER_NODE}}
    with subprocess.Popen(["/bin/sh", "-c", f"exec {arguments[-1]}"], **home) as agent:
        (OTHER_NODE / "agent.pid").write_text(str(agent.pid))


if __name__ == "__main__":
    main(sys.argv[1:])
