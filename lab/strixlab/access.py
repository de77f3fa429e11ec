"""SSH into the nodes: keys, the client configuration and logins."""

import subprocess
from collections.abc import Mapping
from pathlib import Path

from strixlab.commands import run, wait_until
from strixlab.instance import USER, Instance, Node


def create_key(file: Path) -> str:
    """Returns the public key."""
    file.parent.mkdir(parents=True, exist_ok=True)
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", file)
    return file.with_name(f"{file.name}.pub").read_text().strip()


def client_key(lab: Instance) -> Path:
    return lab.folder / "id_ed25519"


def write_client_config(
    lab: Instance, ports: Mapping[Node, int], host_keys: Mapping[Node, str]
) -> None:
    known_hosts = lab.folder / "known_hosts"
    known_hosts.write_text(
        "".join(f"[127.0.0.1]:{port} {host_keys[node]}\n" for node, port in ports.items())
    )
    lab.ssh_config.write_text(
        "\n".join(
            f"Host {node.name}\n"
            "  HostName 127.0.0.1\n"
            f"  Port {port}\n"
            f"  User {USER}\n"
            f"  IdentityFile {client_key(lab)}\n"
            "  IdentitiesOnly yes\n"
            f"  UserKnownHostsFile {known_hosts}\n"
            "  StrictHostKeyChecking yes\n"
            for node, port in ports.items()
        )
    )


def login(node: Node, *command: str) -> list[str]:
    options = ["-oBatchMode=yes", "-oConnectTimeout=60", "-oServerAliveInterval=20"]
    return ["ssh", "-F", str(node.lab.ssh_config), *options, "--", node.name, *command]


def await_boot(node: Node) -> None:
    def booted() -> bool:
        probe = login(node, "systemctl is-system-running --wait")
        state = subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return state.stdout.strip() in ("running", "degraded")

    patience = 900 if node.lab.shape().vm else 120
    wait_until(booted, patience, f"{node.name} has not booted; see {node.lab.log(node.name)}")
