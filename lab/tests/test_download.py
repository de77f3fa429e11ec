"""A download over several connections, by a real node from the lab's hub."""

import pytest

from cluster import LlamaCluster
from harness import eventually

pytestmark = pytest.mark.slow
F16 = "lab/SmolLM2-135M-Instruct-GGUF:F16"
SIZE = "stat -Lc %s .cache/huggingface/hub/models--lab--*/snapshots/*/*F16.gguf"


@pytest.fixture(scope="module")
def cluster(new_lab, strixup):
    cluster = LlamaCluster(new_lab("--engine", "llama"), strixup)
    cluster.apply()
    return cluster


def test_a_download_shows_what_has_arrived_and_resumes_after_a_power_cut(cluster, strixup):
    def served():
        return sum(size for name, size in cluster.served().items() if "F16" in name)

    cluster.steer_hub(connection_rate=1_000_000)
    with strixup.on_a_terminal(
        "apply", cluster.file(model=F16), "--yes", env={"TERM": "xterm"}, dimensions=(40, 160)
    ) as screen:
        # The file has had most of its length from the first second.
        screen.expect(r"\[#+-+\] [12]\d%")
        screen.sendintr()
    eventually(lambda: served() > 120e6, what="half of the file")
    cluster.lab("power", 1, "off")
    cluster.lab("power", 1, "on")
    cluster.head.await_boot()
    cluster.steer_hub()

    cluster.apply(model=F16)

    assert cluster.completes() and "F16" in cluster.served_name()
    assert served() < int(cluster.head(SIZE)) + 60e6
