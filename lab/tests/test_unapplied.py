"""A watch that repairs, while the served model's file and the API key change under it."""

import pytest

from cluster import LlamaCluster
from harness import eventually

pytestmark = pytest.mark.slow

KEY = "first-key-0123456789"
WITH_KEY = f"-H 'Authorization: Bearer {KEY}'"


def test_a_repair_serves_only_the_key_and_the_file_that_were_applied(new_lab, strixup, tmp_path):
    cluster, key = LlamaCluster(new_lab("--engine", "llama"), strixup), tmp_path / "key"
    key.write_text(KEY)
    cluster.apply(model="lab/SmolLM2-135M-Instruct-GGUF:F16")
    cluster.head("cp -L .cache/huggingface/hub/models--lab--*/snapshots/*/*F16.gguf m.gguf")
    settings = {"model": "~/m.gguf", "api_key": {"file": str(key)}}
    cluster.apply(**settings)
    file, ranks = cluster.file(**settings), cluster.ranks()

    def next_check():
        before = strixup.json("watch", file).get("checkedAt")
        eventually(lambda: strixup.json("watch", file).get("checkedAt") != before, 300, "a check")

    key.write_text("second-key-0123456789")
    cluster.head("mv m.gguf whole && head -c 100000000 whole >m.gguf")
    strixup("watch", file, "--every=10s", "--mend")
    next_check()
    next_check()
    assert strixup.json("watch", file)["state"] == "well"
    assert cluster.ranks() == ranks

    cluster.head("mv whole m.gguf && systemctl --user stop strixup-llama")
    eventually(lambda: cluster.completes(WITH_KEY), 300, "a repair with the applied key")
    strixup("watch", file, "--off")
