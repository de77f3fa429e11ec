"""From llama.cpp to vLLM and back, on the same nodes."""

import pytest

from cluster import Cluster, LlamaCluster
from harness import eventually
from strixlab.clusterfile import of_engine

pytestmark = pytest.mark.slow
RUNNING = "systemctl --user list-units --plain --no-legend 'strixup-*.service' | cut -d. -f1"
SERVICES = {"llama": {"strixup-llama"}, "vllm": {"strixup-ray", "strixup-vllm"}}
GATEWAY = {"strixup-gateway", "strixup-scheduler"}


@pytest.fixture(scope="module")
def both(new_lab, strixup):
    lab = new_lab("--engine", "both")
    LlamaCluster(lab, strixup).apply()
    return lab


@pytest.mark.parametrize(("first", "second"), [(LlamaCluster, Cluster), (Cluster, LlamaCluster)])
def test_the_first_engine_serves_until_the_second_is_ready_to_load(both, strixup, first, second):
    old, new = first(both, strixup), second(both, strixup)
    ranks = old.ranks()
    nodes = both.cluster_file.read_text().partition("toolbox:")[0]
    both.cluster_file.write_text(nodes + "\n".join(of_engine(new.ENGINE)) + "\n")
    new.head("rm -rf .cache/huggingface/hub/models--lab--*" if second is LlamaCluster else ":")
    new.steer_hub(stall_after=1 << 20)

    strixup("apply", new.file(), "--yes", "--detach")
    partial = "find .cache/huggingface/hub/*/partial -type f"
    eventually(lambda: new.head.run(partial).stdout, 600, "the download to begin")
    assert old.completes()
    assert old.ranks() == ranks
    new.steer_hub()
    new.apply()

    assert new.completes()
    assert set(new.head(RUNNING).split()) == SERVICES[new.ENGINE] | GATEWAY
    assert set(new.worker(RUNNING).split()) == SERVICES[new.ENGINE]
