"""A lab that serves, as the tests of serving see it."""

import json
import re
import shlex
from contextlib import contextmanager
from pathlib import Path

from harness import eventually

PROGRAMS = Path(__file__).with_name("serving")
MODEL = "distilbert/distilgpt2"
USERS_PORT = "7000"
# The nodes share their processors with whatever else runs, so their speed proves nothing here.
ANY_SPEED = "upgrade:\n  least-speed: 1\n"
SHORT_BENCH = ["--prompt", 16, "--output", 8, "--concurrency", 1, "--runs", 1]
# llama.cpp starts with these flags, and then writes nonsense.
BABBLE = ["--rope-freq-base", "1", "--rope-freq-scale", "50"]
RUNNING = "podman ps -q | xargs -r podman inspect --format '{{.ImageName}}' | sort -u"
IMAGE = "$(cut -d' ' -f2 .local/state/strixup/image)"
REQUEST = json.dumps({"prompt": "The capital of France is", "max_tokens": 8, "temperature": 0})


def program(name):
    return shlex.quote((PROGRAMS / name).read_text())


class Cluster:
    ENGINE = "vllm"

    def __init__(self, lab, strixup):
        self.lab, self.strixup = lab, strixup
        self.head, self.worker = lab.nodes[:2]

    def file(self, more="", **settings):
        """The lab's cluster file with other engine settings; `pipeline_parallel` is that key."""
        text, section = self.lab.cluster_file.read_text(), f"\n{self.ENGINE}:\n"
        for name, value in settings.items():
            key = name.replace("_", "-")
            text = re.sub(rf"(?m)^  {key}:.*\n(    .*\n)*", "", text)
            text = text.replace(section, f"{section}  {key}: {json.dumps(value)}\n")
        path = self.lab.folder / "edited.yaml"
        path.write_text(text + more)
        return path

    def apply(self, more="", expect=0, **settings):
        return self.strixup.json("apply", self.file(more, **settings), "--yes", expect=expect)

    def refusal(self, **settings):
        """What a run with these settings parks with."""
        return json.dumps(self.apply(expect=3, **settings)["outstanding"])

    def name_a_dead_proxy(self):
        """Logins and the user's services get it for all but the lab's own servers."""
        lines = [f"{kind}_proxy=http://127.0.0.1:9" for kind in ("http", "https", "all")]
        lines.append("no_proxy=apt.lab,registry.lab,hub.lab")
        for node in self.lab.nodes:
            node("sudo tee -a /etc/environment", stdin="\n".join(lines) + "\n")
            node.run("systemctl --user daemon-reload")

    def steer_hub(self, **rules):
        self.head(
            "curl -fsS -X PUT --data-binary @- http://hub.lab:8080/_lab/rules",
            stdin=json.dumps(rules),
        )

    def publish(self, quality):
        """Moves the image's tag, and gives the new digest."""
        return re.search("sha256:[0-9a-f]{64}", self.lab("publish", "image", quality).output)[0]

    def digest(self):
        """The one digest that all the nodes' containers run, once the API completes."""
        eventually(self.completes, 600, "a completion")
        [digest] = {line.split("@")[1] for node in self.lab.nodes for line in node(RUNNING).split()}
        return digest

    def served_name(self):
        models = self.head("curl -fsS --noproxy '*' http://127.0.0.1:8000/v1/models")
        return json.loads(models)["data"][0]["id"]

    @contextmanager
    def offline(self):
        """The repository, the registry and the hub share one address."""
        rule = "to $(getent hosts hub.lab | cut -d' ' -f1) ipproto tcp dport 1-9999 prohibit"
        for node in self.lab.nodes:
            node(f"sudo ip rule add {rule}")
            assert node.run("curl -fsm 5 http://hub.lab:8080/_lab/served").returncode
        try:
            yield
        finally:
            for node in self.lab.nodes:
                node(f"sudo ip rule del {rule}")

    def served(self):
        """The bytes of weights that the hub has sent, by model."""
        files = json.loads(self.head("curl -fsS http://hub.lab:8080/_lab/served"))
        suffix = "/model.safetensors"
        return {name.removesuffix(suffix): n for name, n in files.items() if name.endswith(suffix)}

    def weight_bytes(self):
        snapshots = ".cache/huggingface/hub/models--distilbert--distilgpt2/snapshots"
        return int(self.worker(f"stat -Lc %s {snapshots}/*/model.safetensors"))

    def in_image(self, name, stdin=""):
        run = f"podman run --rm -i --http-proxy=false --network=host {IMAGE} python3 -c"
        return json.loads(self.head(f"{run} {program(name)}", stdin=stdin).splitlines()[-1])

    def completes(self):
        post = f"curl -fsm 10 http://127.0.0.1:8000/v1/completions --json '{REQUEST}'"
        return "capital" in self.head.run(post).stdout

    def answering(self, node, other):
        """The ports of the user's processes that answer `other`, by management and by fabric.

        Meanwhile the default zone is as open as Fedora Workstation's, and the user runs a server.
        """
        node("sudo firewall-cmd --add-port=1025-65535/tcp")
        node(f"systemd-run --user --unit=own python3 -m http.server -d /var/empty {USERS_PORT}")
        try:
            listening = "ss -Hltnp | awk '/users:/ { sub(/.*:/, \"\", $4); print $4 }' | sort -u"
            eventually(lambda: USERS_PORT in node(listening).split())
            ports = " ".join(node(listening).split())
            return [
                other(f"python3 -c {program('answering.py')} {address} {ports}").split()
                for address in (node.address, f"192.168.100.{node.number}")
            ]
        finally:
            node("systemctl --user stop own; sudo firewall-cmd --remove-port=1025-65535/tcp")

    def rank(self, node):
        """The process id of the node's rank, if it has one."""
        return node.run("pgrep -f '^(VLLM::Worker|ray::RayWorker)'").stdout.strip()

    def ranks(self):
        return [(node.boot_id(), self.rank(node)) for node in self.lab.nodes]

    def await_new_ranks(self, old):
        """Waits until every rank has been replaced and the endpoint completes again."""

        def back():
            return self.completes() and not set(old) & set(self.ranks())

        eventually(back, 900, "all ranks to come back")


class LlamaCluster(Cluster):
    """Its ranks are the head's server and the workers' RPC servers."""

    ENGINE = "llama"

    def served(self):
        """The bytes that the hub has sent, by file."""
        files = json.loads(self.head("curl -fsS http://hub.lab:8080/_lab/served"))
        return {Path(name).name: size for name, size in files.items()}

    def answer(self, options=""):
        post = f"curl -fsm 60 --noproxy '*' http://127.0.0.1:8000/v1/completions --json '{REQUEST}'"
        return self.head.run(f"{post} {options}").stdout

    def completes(self, options=""):
        return "Paris" in self.answer(options)

    def rank(self, node):
        return node.run("pgrep -x 'llama-server|ggml-rpc-server'").stdout.strip()
