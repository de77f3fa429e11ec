"""Speculation with real llama.cpp: a draft model through its whole life, and n-grams."""

import json

import pytest

from cluster import LlamaCluster

pytestmark = pytest.mark.slow
GGUF = "lab/SmolLM2-135M-Instruct-GGUF"
F16, Q8 = f"{GGUF}:F16", f"{GGUF}:Q8_0"
SNAPSHOTS = "$HOME/.cache/huggingface/hub/models--lab--SmolLM2*/snapshots"
COMMAND = "pgrep -ax llama-server"
# llama.cpp looks for the last 24 tokens in what has gone before.
REPEATED = "".join(f"Line {n} of the list names the number {n * 7}.\n" for n in range(1, 7)) * 3


@pytest.fixture(scope="module")
def cluster(new_lab, strixup):
    return LlamaCluster(new_lab("--engine", "llama"), strixup)


def drafted(cluster, prompt):
    """How many tokens were drafted for one answer, and how many of them were accepted."""
    request = json.dumps({"prompt": prompt, "n_predict": 24, "temperature": 0, "ignore_eos": True})
    post = "curl -fsm 300 --noproxy '*' http://127.0.0.1:8000/completion --json @-"
    timings = json.loads(cluster.head(post, stdin=request))["timings"]
    return timings.get("draft_n", 0), timings.get("draft_n_accepted", 0)


def draft_files(cluster):
    return cluster.head(f"find -L {SNAPSHOTS} -type f -name '*Q8_0*'").split()


def test_a_draft_is_fetched_drafts_and_is_kept_for_as_long_as_a_rollback_needs_it(cluster, strixup):
    cluster.apply(model=F16, draft=Q8, draft_tokens=4)
    count, accepted = drafted(cluster, "The capital of France is")
    assert count >= accepted > 0
    assert cluster.apply(model=F16, draft=Q8, draft_tokens=4)["changes"] == 0

    cluster.apply(model=F16, speculation="ngram", draft_tokens=8)
    assert drafted(cluster, REPEATED + "Line 1 of the list")[1] > 0
    assert "Q8_0" not in cluster.head(COMMAND)

    # Only the state before this one names the draft.
    file = cluster.file(model=F16, speculation="ngram", draft_tokens=8)
    strixup("prune", file, "--yes")
    assert len(draft_files(cluster)) == 2
    with cluster.offline():
        assert strixup.json("rollback", file, "--yes")["outcome"] == "changed"
    assert "Q8_0" in cluster.head(COMMAND)
    assert drafted(cluster, "The months of the year are")[1] > 0


def test_a_damaged_draft_is_fetched_again(cluster, strixup):
    cluster.apply(model=F16, draft=Q8, draft_tokens=4)
    first = min(draft_files(cluster))
    before = cluster.head(f"sha256sum {first}")
    cluster.head(f"dd if=/dev/zero of={first} conv=notrunc bs=1k count=1")

    strixup("restart", cluster.file(model=F16, draft=Q8, draft_tokens=4), "--yes")

    assert cluster.head(f"sha256sum {first}") == before
    assert drafted(cluster, "The capital of France is")[1] > 0


def test_what_cannot_speculate_is_refused_while_the_server_goes_on(cluster):
    cluster.apply(model=F16, draft=F16)
    assert drafted(cluster, "The capital of France is")[1] > 0
    ranks = cluster.ranks()

    assert "has no MTP head" in cluster.refusal(model=F16, speculation="mtp")
    embedder = "lab/all-MiniLM-L6-v2-GGUF:F16"
    assert "The draft does not generate text" in cluster.refusal(model=F16, draft=embedder)
    assert cluster.ranks() == ranks
