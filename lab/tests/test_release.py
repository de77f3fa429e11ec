"""A newcomer's path, from an archive or a clone to a model's answer."""

import json
import os

import pytest

from harness import CHECKOUT, execute

pytestmark = pytest.mark.slow


@pytest.fixture(params=["archive", "clone"])
def launcher(request, tmp_path):
    folder = tmp_path / "a folder with spaces"
    if request.param == "clone":
        execute(["git", "clone", CHECKOUT.as_uri(), folder], os.environ)
        return folder / "strixup"
    folder.mkdir()
    archive = request.getfixturevalue("tarball")
    execute(["tar", "-xzf", archive, "-C", folder, "--strip-components=1"], os.environ)
    return folder / "bin" / "strixup"


def test_init_then_apply_ends_in_a_completion(launcher, new_lab, tmp_path, monkeypatch, request):
    lab = new_lab()
    request.addfinalizer(lambda: lab("down"))
    monkeypatch.chdir(tmp_path)
    env = {**os.environ, "STRIXUP_HOME": str(tmp_path / "home")}
    request.addfinalizer(lambda: execute([launcher, "engine", "stop"], env))

    execute([launcher, "init", "-F", lab.folder / "ssh_config", "node1", "node2"], env)
    # The lab has no GPU and no way out, so the image and the model have to be its own.
    file = tmp_path / "cluster.yaml"
    discovered, proposal, _ = file.read_text().partition("\nvllm:")
    assert proposal
    file.write_text(f"{discovered}\n{(CHECKOUT / 'lab/image/cluster-settings.yaml').read_text()}")
    run = execute([launcher, "apply", "--yes", "--json"], env).json

    assert (run["state"], run["reboots"]) == ("done", 2)
    ask = "curl -fsS --json @- http://127.0.0.1:8000/v1/completions"
    answer = lab.nodes[0](ask, stdin=json.dumps({"prompt": "Once upon", "max_tokens": 4}))
    assert json.loads(answer)["choices"][0]["text"]
