"""Real llama.cpp with models, flags and files as people give them."""

import json
import shlex

import pytest

from cluster import LlamaCluster
from harness import eventually

pytestmark = pytest.mark.slow

REPOSITORY = "lab/SmolLM2-135M-Instruct-GGUF"
CACHED = ".cache/huggingface/hub/models--lab--SmolLM2*/snapshots/*"
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n{# VERSION #}"
)


@pytest.fixture(scope="module")
def cluster(new_lab, strixup):
    cluster = LlamaCluster(new_lab("--engine", "llama"), strixup)
    cluster.apply(model=f"{REPOSITORY}:F16")
    return cluster


def ask(cluster, path, body=None):
    data = f"--json {shlex.quote(json.dumps(body))}" if body else ""
    return json.loads(cluster.head(f"curl -fsS http://127.0.0.1:8000{path} {data}"))


def test_a_file_that_a_flag_names_reaches_the_server_and_so_does_an_edit(cluster):
    for version in ("first", "second one"):
        cluster.head("cat >'my fixed.jinja'", stdin=TEMPLATE.replace("VERSION", version))
        cluster.head("mkdir -p slots")
        cluster.apply(flags="--chat-template-file '~/my fixed.jinja' --slot-save-path ~/slots")
        assert version in ask(cluster, "/props")["chat_template"]
    ask(cluster, "/slots/0?action=save", {"filename": "kept"})
    assert cluster.head("ls slots") == "kept"


def test_what_is_missing_cut_short_or_taken_is_refused_before_the_outage(cluster, strixup):
    cluster.apply()
    ranks = cluster.ranks()
    cluster.head(f"head -c 100000000 {CACHED}/*F16.gguf >cut.gguf")
    cluster.head("sudo systemd-run --unit=other python3 -m http.server -d /var/empty 8080")
    eventually(lambda: cluster.head("ss -Hltn sport = :8080"))

    assert "cut short" in cluster.refusal(model="~/cut.gguf")
    assert "is held by python3" in cluster.refusal(port=8080)
    assert "must be an address of the head" in cluster.refusal(
        listen="10.77.0.99", allow_no_key=True
    )
    for flags in ("--lora /srv/absent.gguf", "-md models/relative.gguf"):
        assert "names a file that the server cannot open" in cluster.refusal(flags=flags)
    assert "cannot write to" in cluster.refusal(flags="--log-file ~/llama.log")
    assert cluster.ranks() == ranks


def test_a_blob_without_an_extension_serves_from_the_home_folder(cluster):
    cluster.head(f"mkdir -p .ollama && cp {CACHED}/*F16.gguf .ollama/sha256-0123")
    run = cluster.apply(model="~/.ollama/sha256-0123")
    assert "Paris" in run["completions"][0]["text"]


@pytest.mark.parametrize("model", ["all-MiniLM-L6-v2", "ms-marco-MiniLM-L6-v2"])
def test_an_embedding_or_reranking_model_is_proven_with_its_own_request(cluster, strixup, model):
    unrelated, related = cluster.apply(model=f"hf.co/lab/{model}-GGUF:F16")["scores"]
    assert related["score"] > unrelated["score"] + 0.5
    long = "word " * 450
    if "marco" in model:
        assert ask(cluster, "/v1/rerank", {"query": "word", "documents": [long]})["results"]
    else:
        assert len(ask(cluster, "/v1/embeddings", {"input": long})["data"][0]["embedding"]) == 384
    assert strixup.json("status", cluster.file())["serving"]
    assert "cannot be benchmarked" in strixup("bench", cluster.file(), expect=1).stderr


def test_a_server_that_loads_and_cannot_answer_is_rolled_back(cluster):
    cluster.apply()
    run = cluster.apply(expect=3, model="lab/all-MiniLM-L6-v2-GGUF", flags="--pooling none")
    assert run["restored"]
    assert "has loaded, but does not answer" in json.dumps(run["outstanding"])
    assert "Traceback" not in cluster.head("journalctl --identifier=strixup-llama")
    assert cluster.completes()


def test_probes_leave_the_only_slot_to_its_conversation_and_a_hang_is_still_seen(cluster):
    cluster.apply(flags="-np 1 --cache-ram 0", hang_seconds=10)
    request = {"prompt": "one two three " * 100, "max_tokens": 1}
    ask(cluster, "/v1/completions", request)
    cluster.head("sleep 5")
    assert ask(cluster, "/v1/completions", request)["timings"]["cache_n"] > 290

    old = cluster.ranks()
    cluster.worker(f"kill -STOP {cluster.rank(cluster.worker)}")
    assert not cluster.completes()
    cluster.await_new_ranks(old)
