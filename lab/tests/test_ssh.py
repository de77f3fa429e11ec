"""Whatever lets OpenSSH's client in lets strixup in, against a node's real sshd and sudo."""

import base64
import socket
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import eventually, execute
from sshclient import Client

PASSWORD = "s3 'cr$t\" \\ü"


@pytest.fixture(scope="module")
def node(new_lab):
    return new_lab("--no-serving", "--nodes", 1).nodes[0]


@pytest.fixture
def client(node, strixup, tmp_path):
    return Client(node, strixup, tmp_path)


def add_user(node, name, sudo="NOPASSWD: ALL", shell="/bin/bash"):
    node(
        f"sudo useradd -m -s {shell} {name} && sudo cp -r .ssh ~{name}/"
        f" && sudo chown -R {name}: ~{name} && sudo chpasswd"
        f" && echo '{name} ALL=(ALL) {sudo}' | sudo tee /etc/sudoers.d/{name}",
        stdin=f"{name}:{PASSWORD}\n",
    )


def configure_sshd(node, settings):
    node("sudo tee -a /etc/ssh/sshd_config.d/00.conf && sudo systemctl restart ssh", stdin=settings)


@contextmanager
def background(*command, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield
        finally:
            process.terminate()


def test_an_alias_is_resolved_through_include_and_match(client):
    included = client.folder / "more.conf"
    included.write_text(
        "Host attic\n HostName 127.0.0.1\n"
        "Match originalhost cellar\n Port 1\n"
        f"Match originalhost attic host 127.0.0.1\n Port {client.port}\n"
    )
    client.configure(f"Include {client.folder}/*.conf", "attic")

    client.assert_reaches_the_node()


@pytest.mark.parametrize(
    "proxy", ["ProxyJump halo", "ProxyJump halo,inner", "ProxyCommand ssh -F {} -W %h:%p halo"]
)
def test_a_node_is_reached_through_a_proxy(client, node, proxy):
    host_key = client.known_hosts.read_text().split(" ", 1)[1]
    client.known_hosts.write_text(f"[127.0.0.1]:{client.port},localhost,{node.address} {host_key}")
    inner = "Host inner\n HostName localhost\n"
    client.configure(f"{inner}Host {node.address}\n {proxy.format(client.config)}", node.address)

    client.assert_reaches_the_node()


def test_a_session_that_pam_is_slow_to_open_is_waited_for(client, node):
    """25 s is what a login takes when logind does not answer."""
    add_user(node, "late")
    only = "session [success=1 default=ignore] pam_succeed_if.so quiet user != late\n"
    node("sudo tee -a /etc/pam.d/sshd", stdin=f"{only}session optional pam_exec.so /bin/sleep 25\n")
    client.configure(destination="late@halo")

    client.assert_reaches_the_node()


def test_an_ipv6_address_with_a_port_is_reached(client):
    with socket.create_server(("::1", 0), family=socket.AF_INET6) as free:
        port = free.getsockname()[1]
    host_key = client.known_hosts.read_text().split(" ", 1)[1]
    client.known_hosts.write_text(f"[::1]:{port} {host_key}")
    client.configure(destination=f"ops@[::1]:{port}")
    proxy = ["/usr/lib/systemd/systemd-socket-proxyd", f"127.0.0.1:{client.port}"]

    with background("systemd-socket-activate", f"--listen=[::1]:{port}", *proxy):
        client.assert_reaches_the_node()


def test_hashed_known_hosts_are_read(client):
    client.keygen("-H", "-f", client.known_hosts)
    assert client.known_hosts.read_text().startswith("|1|")

    client.assert_reaches_the_node()


def test_an_unknown_host_key_is_shown_and_only_a_person_can_accept_it(client):
    fingerprint = client.keygen("-l", "-f", client.known_hosts).split()[1]
    client.known_hosts.write_text("")
    client.configure("HashKnownHosts yes")

    assert fingerprint in client("apply", "--yes", stdin="y\n", expect=1).stderr
    client.at_terminal(["apply", client.file, "--yes"], [("Trust this key?", "n")], expect=1)
    assert client.known_hosts.read_text() == ""

    assert fingerprint in client.at_terminal(["plan", client.file], [("Trust this key?", "y")])
    assert client.known_hosts.read_text().startswith("|1|")
    execute(["ssh", "-F", client.config, "-oBatchMode=yes", "halo", "true"], client.strixup.env)


def test_a_changed_host_key_is_refused_without_a_question(client):
    other = client.keygen("-y", "-f", client.key)
    client.known_hosts.write_text(f"[127.0.0.1]:{client.port} {other}")
    client.configure("StrictHostKeyChecking accept-new")

    screen = client.at_terminal(["apply", client.file, "--yes"], [], expect=1)

    assert "has changed" in screen
    assert "ssh-keygen" in screen


def test_a_passphrase_is_asked_for_again_until_it_is_right(client):
    client.keygen("-p", "-N", PASSWORD, "-f", client.key)
    assert "ssh-add" in client("plan", expect=1).stderr

    prompt = f"Passphrase for {client.key}:"
    screen = client.at_terminal(["plan", client.file], [(prompt, "wrong"), (prompt, PASSWORD)])

    assert "+ pci=realloc" in screen
    assert PASSWORD not in screen


def test_a_key_that_only_the_agent_has_is_used(client):
    agent = client.folder / "agent"
    client.env["SSH_AUTH_SOCK"] = str(agent)
    with background("ssh-agent", "-D", "-a", agent):
        eventually(agent.exists)
        execute(["ssh-add", client.key], client.strixup.env | client.env)
        Path(client.key).unlink()

        client.assert_reaches_the_node()


def test_root_logs_in_to_a_node_and_needs_no_sudo(client, node, request):
    node("sudo cp -r .ssh /root/ && sudo mv /usr/bin/sudo /usr/bin/sudo.away")
    request.addfinalizer(lambda: node("sudo.away mv /usr/bin/sudo.away /usr/bin/sudo"))
    client.configure(destination="root@halo")

    client.assert_reaches_the_node()


def test_fish_a_banner_and_a_talkative_login_change_nothing(client, node):
    node.install("fish")
    add_user(node, "angler", shell="/usr/bin/fish")
    greeting = "echo Welcome, exit 1; printf 'no newline'; echo Mind the gap >&2\n"
    node("sudo tee /etc/fish/conf.d/greeting.fish", stdin=greeting)
    configure_sshd(node, "Match User angler\n Banner /etc/os-release\n")
    client.configure(destination="angler@halo")

    client.assert_reaches_the_node()


def test_a_start_up_file_that_takes_over_is_named(client, node):
    node.install("fish")
    add_user(node, "convert")
    node("sudo sed -i '1i exec fish' ~convert/.bashrc")
    client.configure(destination="convert@halo")

    said = client("plan", expect=1).stderr

    assert "worked, but its shell does not answer" in said
    assert "did not run strixup's command" in said
    assert "~/.bashrc" in said


def test_a_german_sudo_is_understood_when_it_wants_a_password(client, node):
    english, german = b"a password is required\0", b"Ein Passwort ist notwendig\0"
    tables = (len(english) - 1, 44, len(german) - 1, 44 + len(english))
    catalogue = struct.pack("<11I", 0x950412DE, 0, 1, 28, 36, 0, 0, *tables) + english + german
    node(
        "base64 -d | sudo install -Dm644 /dev/stdin /usr/share/locale/de/LC_MESSAGES/sudoers.mo"
        " && sudo cp -r /usr/lib/locale/C.utf8 /usr/lib/locale/de_DE.utf8",
        stdin=base64.b64encode(catalogue).decode(),
    )
    add_user(node, "nutzer", sudo="ALL")
    configure_sshd(node, "Match User nutzer\n SetEnv LC_ALL=de_DE.UTF-8 LANGUAGE=de\n")
    client.configure(destination="nutzer@halo")
    by_hand = ["ssh", "-F", client.config, "nutzer@halo", "sudo -n true"]
    assert "Passwort" in execute(by_hand, client.strixup.env, expect=1).stderr

    assert "asks for a password" in client("plan", expect=1).stderr


def test_init_installs_a_key_where_only_a_password_works(client, node):
    add_user(node, "newcomer")
    node("sudo rm -r ~newcomer/.ssh")
    configure_sshd(node, "Match User newcomer\n PasswordAuthentication yes\n")
    Path(client.key).unlink()
    client.file.unlink()
    # ssh-copy-id keeps its scratch files in ~/.ssh.
    (client.folder / ".ssh").mkdir()
    client.env |= {"HOME": str(client.folder), "XDG_CACHE_HOME": str(Path.home() / ".cache")}

    client.at_terminal(
        ["init", "-F", client.config, "-o", client.file, "--model=org/model", "newcomer@halo"],
        [
            ("Install one", "y"),
            ("Enter passphrase", ""),
            ("passphrase again", ""),
            ("password:", PASSWORD),
        ],
    )

    # The new file names the public registry, which the node itself finds out of reach.
    outstanding = client("plan", "--json").json["outstanding"]
    assert "toolbox.check" in [problem["step"] for problem in outstanding]


@pytest.mark.slow
def test_typed_secrets_carry_a_run_through_a_reboot_and_are_not_kept(new_lab, strixup, tmp_path):
    [node] = new_lab("--no-serving", "--nodes", 1).nodes
    add_user(node, "careful", sudo="ALL")
    client = Client(node, strixup, tmp_path)
    client.keygen("-p", "-N", "open sesame", "-f", client.key)
    client.configure(destination="careful@halo")

    client.at_terminal(
        ["apply", client.file, "--yes"],
        [
            ("Passphrase for", "open sesame"),
            ("sudo password", "wrong"),
            ("sudo password", PASSWORD),
        ],
    )

    assert node.boots() == 2
    assert "pci=realloc" in node("cat /proc/cmdline")
    kept = b"".join(file.read_bytes() for file in strixup.home.rglob("*") if file.is_file())
    kept += node("sudo journalctl").encode()
    assert [secret for secret in ("open sesame", "cr$t") if secret.encode() in kept] == []
