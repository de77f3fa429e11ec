"""The lab's llama.cpp image as a plain container: beside a llama model, and alone."""

import json
import shlex

import pytest

from harness import eventually

pytestmark = pytest.mark.slow

IMAGE = "registry.lab:5000/strixup/llama-cpu:latest"
REPOSITORY = "lab/SmolLM2-135M-Instruct-GGUF"
GGUF = "SmolLM2-135M-Instruct-F16.gguf"
SERVER = f"llama-server -m /models/{GGUF} --host 0.0.0.0 --port 8080 -c 2048 -t 1 -np 1"
OWN = {
    "image": IMAGE,
    "command": SERVER.split(),
    "port": 8080,
    "mounts": ["~/my, weights:/models"],
    "env": {"WORDS": "$(id); %h"},
    "hang-seconds": 20,
}
CHAT = {"model": f"{REPOSITORY}:Q8_0", "hub": "http://hub.lab:8080", "context": 512, "threads": 1}
PROXY = "pgrep -f '^/usr/lib/systemd/systemd-socket-proxyd'"


@pytest.fixture(scope="module")
def lab(new_lab):
    lab = new_lab("--engine", "llama", "--nodes", "1")
    url = f"http://hub.lab:8080/{REPOSITORY}/resolve/main/{GGUF}"
    lab.nodes[0](f"curl -fsSL --create-dirs -o 'my, weights/{GGUF}' {url}")
    return lab


def file(lab, **sections):
    path = lab.folder / "edited.yaml"
    lines = [f"{name}: {json.dumps(section)}\n" for name, section in sections.items()]
    path.write_text(lab.cluster_file.read_text().partition("toolbox:")[0] + "".join(lines))
    return path


def beside_llama(lab, **own):
    models = {"chat": {"llama": CHAT}, "own": {"container": OWN} | own}
    return file(lab, toolbox={"image": IMAGE, "accelerator": "cpu"}, models=models)


def ask(head, model, **more):
    messages = [{"role": "user", "content": "What is the capital of France?"}]
    body = {"model": model, "messages": messages, "temperature": 0, "max_tokens": 16} | more
    url = "http://127.0.0.1:8000/v1/chat/completions"
    return head.run(f"curl -sS -m 600 {url} --json {shlex.quote(json.dumps(body))}").stdout


def container(head):
    """Its name, or nothing."""
    return head("podman ps --filter name=strixup-container --format '{{.Names}}'")


def test_it_serves_beside_a_llama_model_and_only_through_the_gateway(lab, strixup):
    head = lab.nodes[0]
    assert "memory-gib" in strixup("plan", beside_llama(lab), expect=None).output

    path = beside_llama(lab, **{"memory-gib": 1})
    strixup("apply", path, "--yes")

    assert "Paris" in ask(head, "own")
    assert "Paris" in ask(head, "chat")
    assert "[DONE]" in ask(head, "own", stream=True)
    assert head("ss -Hltn 'sport = 8080'") == ""
    inside = f"podman exec {container(head)}"
    assert head(f"{inside} printenv WORDS") == OWN["env"]["WORDS"]
    assert "Read-only" in head.run(f"{inside} touch /models/new").output
    assert head.run(f"{inside} test -e /run/strixup").returncode == 1
    assert "container" in strixup("status", path).stdout


def test_a_busy_server_is_left_alone_and_a_frozen_one_is_replaced(lab):
    head = lab.nodes[0]
    pid = f"podman inspect --format '{{{{.State.Pid}}}}' {container(head)}"
    first = head(pid)
    long = json.dumps({"model": "own", "prompt": "One", "max_tokens": 1900, "ignore_eos": True})
    request = f"curl -fso /dev/null http://127.0.0.1:8000/v1/completions --json '{long}'"
    head.run(f"timeout 45 sh -c {shlex.quote(f'while {request}; do :; done')}", expect=124)
    assert head(pid) == first

    head(f"kill -STOP {first}")

    eventually(lambda: head.run(pid).stdout.strip() not in ("", first), 120, "a new container")
    eventually(lambda: "Paris" in ask(head, "own"), 120, "an answer")
    assert len(head(PROXY).split()) == 1


def test_it_loads_on_demand_and_leaves_nothing_behind(lab, strixup):
    head = lab.nodes[0]
    path = beside_llama(lab, load="on-demand", idle="10s", **{"memory-gib": 1})
    strixup("apply", path, "--yes")

    eventually(lambda: not container(head) and not head.run(PROXY).stdout, 180, "the unloading")

    assert "Paris" in ask(head, "own")


def test_an_image_without_a_shell_is_the_only_engine_of_a_cluster(lab, strixup):
    head, bare = lab.nodes[0], "registry.lab:5000/strixup/no-shell"
    program, *arguments = SERVER.split()
    recipe = f'FROM {IMAGE}\nRUN rm /bin/bash /bin/dash\nUSER 1234\nENTRYPOINT ["{program}"]\n'
    build = f"podman build --cgroup-manager=cgroupfs --isolation=chroot -t {bare} -"
    head(f"{build} && podman push {bare}", stdin=recipe)
    own = OWN | {"image": bare, "command": [], "args": arguments}

    strixup("apply", file(lab, toolbox={"accelerator": "cpu"}, container=own), "--yes")

    assert head("podman ps --format '{{.Names}}'") == "strixup-container"
    assert "Paris" in ask(head, "any name")
