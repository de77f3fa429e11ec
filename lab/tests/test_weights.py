"""The weights on disk, with real llama.cpp: prune, damaged files and rate limits."""

import json
import shutil

import pytest

from cluster import LlamaCluster
from engines import RECORD
from harness import eventually, execute

pytestmark = pytest.mark.slow
GGUF = "lab/SmolLM2-135M-Instruct-GGUF"
SNAPSHOTS = "$HOME/.cache/huggingface/hub/models--lab--SmolLM2*/snapshots"
CHECKS = ".local/state/strixup/jobs/checksums"


@pytest.fixture(scope="module")
def two(new_lab, strixup):
    return LlamaCluster(new_lab("--engine", "llama"), strixup)


@pytest.fixture
def cluster(two):
    two.steer_hub()
    two.apply()
    return two


def part(cluster, number):
    return cluster.head(f"find {SNAPSHOTS} -name '*Q8_0-{number:05}-of-*'")


def restart_by_hand(cluster):
    cluster.head("systemctl --user restart strixup-llama")
    state = "cat $XDG_RUNTIME_DIR/strixup/llama.json"
    eventually(lambda: '"loading"' in cluster.head.run(state).stdout, what="a new round")
    eventually(lambda: '"loading"' not in cluster.head(state), what="the round's result")


def overwrite(cluster, path, options):
    cluster.head(f"dd if=/dev/urandom of={path} conv=notrunc {options}")


def test_prune_keeps_a_model_that_is_named_by_its_path_in_the_cache(cluster, strixup):
    first = part(cluster, 1)
    for name in ("one", "two"):
        cluster.apply(model=first, served_name=name)
    file = cluster.file(model=first, served_name="two")

    on_disk = strixup.json("models", file)["onDisk"]
    strixup("prune", file, "--yes")

    assert [item["use"] for item in on_disk if "Q8_0" in json.dumps(item)] == ["needed"]
    assert strixup.json("rollback", file, "--yes")["outcome"] == "changed"
    assert cluster.completes()


def test_prune_keeps_the_served_model_after_an_older_state_folder_is_restored(
    cluster, strixup, tmp_path
):
    strixup("engine", "stop")
    execute(["cp", "-a", strixup.home, tmp_path / "backup"], strixup.env)
    cluster.apply(model=f"{GGUF}:F16")
    strixup("engine", "stop")
    shutil.rmtree(strixup.home)
    shutil.move(tmp_path / "backup", strixup.home)
    served = cluster.head(f"find {SNAPSHOTS} -name '*F16*'")

    cluster.head("systemctl --user disable --now strixup-llama")
    strixup("prune", cluster.file(), "--yes")

    cluster.head(f"test -e {served}")
    assert strixup.json("rollback", cluster.file(), "--yes")["outcome"] == "changed"


def test_prune_keeps_the_served_model_after_the_nodes_have_lost_the_record(cluster, strixup):
    cluster.apply(model=f"{GGUF}:F16")
    for node in cluster.lab.nodes:
        node(f"sudo rm {RECORD}")
    served = cluster.head(f"find {SNAPSHOTS} -name '*F16*'")

    strixup("prune", cluster.file(), "--yes")
    cluster.head(f"test -e {served}")

    # It would start again at the next boot.
    cluster.head("systemctl --user stop strixup-llama")
    strixup("prune", cluster.file(), "--yes")
    cluster.head(f"test -e {served}")

    cluster.head("systemctl --user disable strixup-llama")
    assert strixup.json("prune", cluster.file(), "--yes")["freedBytes"] > 100e6


def test_restart_replaces_a_file_that_makes_the_model_babble(cluster, strixup):
    second = part(cluster, 2)
    before, served = cluster.head(f"sha256sum {second}"), cluster.served()
    overwrite(cluster, second, "bs=1M seek=20 count=8")

    strixup("restart", cluster.file(), "--yes")

    assert cluster.head(f"sha256sum {second}") == before
    assert [name for name, size in cluster.served().items() if size > served[name]] == [
        second.rpartition("/")[2]
    ]
    assert cluster.completes()


def test_doctor_names_a_file_that_does_not_load_and_apply_replaces_it(cluster, strixup):
    second = part(cluster, 2)
    overwrite(cluster, second, "bs=1K count=1")
    restart_by_hand(cluster)

    def named():
        findings = strixup.json("doctor", cluster.file(), expect=None)["findings"]
        return [f for f in findings if second.rpartition("/")[2] in f["problem"]]

    [finding] = eventually(named, what="doctor to name the file")
    assert finding["applyMends"]
    cluster.apply()
    assert cluster.completes()


def test_sound_weights_are_checked_only_after_a_failure_and_it_says_so(cluster, strixup):
    cluster.head(f"rm -rf {CHECKS}")
    strixup("restart", cluster.file(), "--yes")
    cluster.head(f"test ! -e {CHECKS}")

    refusal = cluster.refusal(flags=["--rope-freq-base", "1"])

    assert "were checked, and match their checksums" in refusal


def test_the_preflight_waits_until_the_hubs_limit_resets(cluster):
    cluster.steer_hub(
        models={"lab/limited-GGUF": {"of": GGUF}},
        outage={"status": 429, "seconds": 25, "path": "/api/"},
    )
    refused = cluster.served().get("refused", 0)

    cluster.apply(model="lab/limited-GGUF:Q8_0")

    assert cluster.served()["refused"] == refused + 1


def test_a_download_waits_until_the_hubs_limit_resets(cluster):
    second = part(cluster, 2)
    cluster.head(f"rm $(readlink -f {second}) {second}")
    refused = cluster.served().get("refused", 0)
    cluster.steer_hub(outage={"status": 429, "seconds": 25, "path": "00002-of"})

    cluster.apply()

    assert cluster.served()["refused"] == refused + 1
    cluster.head(f"test -e {second}")
