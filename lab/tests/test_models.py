"""Several models at one address, on real nodes. modules/gateway tests the scheduler itself."""

import json
import shlex

import pytest

from cluster import ANY_SPEED, BABBLE, SHORT_BENCH, LlamaCluster
from harness import eventually
from streams import streaming

SMOL = "lab/SmolLM2-135M-Instruct-GGUF"
MONTHS = "The months are January, February, March, April,"
IMAGE = "registry.lab:5000/strixup/{}-cpu:latest"
VLLM = {
    "model": "distilbert/distilgpt2",
    "hub": "http://hub.lab:8080",
    "context": 256,
    "env": {"OMP_NUM_THREADS": "1", "VLLM_CPU_OMP_THREADS_BIND": "nobind"},
}


class Models(LlamaCluster):
    """`big` spans both nodes, and takes turns with `other`."""

    def __init__(self, lab, strixup, engine):
        super().__init__(lab, strixup)
        half = int(self.head("awk '/MemTotal/ { print $2 }' /proc/meminfo")) / 2**21
        big = {"llama": {"model": f"{SMOL}:F16"}}
        if engine == "vllm":
            big = {"vllm": VLLM, "toolbox": {"image": IMAGE.format("vllm")}}
        on_demand = {"load": "on-demand"}
        self.models = {
            "chat": {"llama": {"model": f"{SMOL}:Q8_0"}, "replicas": 2, "memory-gib": 0.5},
            "search": {"llama": {"model": "lab/all-MiniLM-L6-v2-GGUF:F16"}, "nodes": ["node2"]},
            "big": big | on_demand | {"nodes": ["node1", "node2"], "memory-gib": 2 * half},
            "other": {"llama": {"model": f"{SMOL}:Q8_0"}, "nodes": ["node2"], "memory-gib": half},
        }
        self.models["other"] |= on_demand

    def several(self, **changed):
        """The lab's own llama section, without its model, gives the defaults."""
        models = f"{ANY_SPEED}models: {json.dumps(self.models | changed)}\n"
        return self.file(models, model=None, nodes=None, context=256, hang_seconds=120)

    def with_flags(self, model, flags):
        entry = self.models[model]
        return {model: entry | {"llama": entry["llama"] | {"flags": flags}}}

    def ask(self, model, route="completions", **body):
        """The answer, its status and the node that gave it."""
        body = body or {"prompt": MONTHS, "max_tokens": 6, "temperature": 0}
        data = shlex.quote(json.dumps(body | {"model": model}))
        ending = "\\n%{http_code} %header{x-strixup-node}"
        curl = f"curl -sm 900 -w '{ending}' 127.0.0.1:8000/v1/{route} --json {data}"
        text, _, last = self.head.run(curl).stdout.rpartition("\n")
        return text, *last.split(" ")

    def all_answer(self):
        return "embedding" in self.ask("search", "embeddings", input="a text")[0] and all(
            "May" in self.ask(model)[0] for model in ("chat", "other", "big")
        )

    def states(self):
        models = self.strixup.json("status", self.several(), expect=None)["models"]
        return {model["name"]: (model["state"], model["nodes"]) for model in models}

    def servers(self, model):
        """The process ids of a model's servers."""
        find = f"pgrep -f '^llama-server.*--alias {model} '"
        return [node.run(find).stdout.strip() for node in self.lab.nodes]


@pytest.fixture(scope="module", params=["llama", pytest.param("vllm", marks=pytest.mark.slow)])
def cluster(new_lab, strixup, request):
    lab = new_lab("--engine", "llama" if request.param == "llama" else "both")
    cluster = Models(lab, strixup, request.param)
    cluster.apply(nodes=1, context=256)
    cluster.served_before = cluster.served()
    with streaming(cluster.head, tokens=16, model="chat"):
        strixup("apply", cluster.several(), "--yes")
    yield cluster
    lab("down")


def test_weights_go_only_where_they_are_needed_and_the_heads_are_not_fetched_again(cluster):
    find = "find -L .cache/huggingface/hub -name '*MiniLM*.gguf'"
    assert not cluster.head(find) and cluster.worker(find)
    for name, size in cluster.served_before.items():
        assert cluster.served()[name] < 2.5 * size, "only the second node has fetched it"


@pytest.mark.slow
def test_no_request_fails_in_a_move_back_to_one_model_and_forth_again(cluster, strixup):
    with streaming(cluster.head, tokens=16, model="chat") as carry_on:
        strixup("rollback", cluster.several(), "--yes")
        assert not any(cluster.servers("chat"))
        carry_on()
        strixup("apply", cluster.several(), "--yes")


def test_each_model_answers_by_its_name_and_two_take_turns(cluster):
    listed = json.loads(cluster.head("curl -s 127.0.0.1:8000/v1/models"))["data"]
    assert [model["id"] for model in listed] == list(cluster.models)
    assert cluster.ask("absent")[1] == "404"

    assert cluster.all_answer()

    both = ["node1", "node2"]
    assert cluster.states() == {
        "chat": ("serving", both),
        "search": ("serving", ["node2"]),
        "big": ("serving", both),
        "other": ("unloaded", ["node2"]),
    }
    assert '"other"' in cluster.head("curl -sf 127.0.0.1:8000/upstream/other/v1/models")
    assert cluster.servers("other") == ["", ""]


def test_a_conversation_stays_on_one_replica_and_is_served_from_its_cache(cluster):
    homes = {}
    for opening in ("Tell me of the sea.", "Tell me of the hills."):
        messages = [{"role": "user", "content": opening}]
        for _ in range(3):
            text, _, node = cluster.ask("chat", "chat/completions", messages=messages, max_tokens=4)
            assert homes.setdefault(opening, node) == node
            answer = json.loads(text)
            messages += [answer["choices"][0]["message"], {"role": "user", "content": "Go on."}]
        assert answer["timings"]["cache_n"] > answer["timings"]["prompt_n"]
    assert len(set(homes.values())) == 2


def test_an_apply_with_nothing_to_change_loads_nothing(cluster, strixup):
    before = cluster.states()
    assert strixup.json("apply", cluster.several(), "--yes")["changes"] == 0
    assert cluster.states() == before


def test_an_edit_and_a_failed_edit_leave_the_other_models_clients_alone(cluster, strixup):
    untouched = cluster.servers("chat"), cluster.servers("search")
    with streaming(cluster.head, tokens=16, model="chat"):
        strixup("apply", cluster.several(**cluster.with_flags("other", ["--seed", "1"])), "--yes")
        bad = cluster.several(**cluster.with_flags("other", BABBLE))
        assert strixup.json("apply", bad, "--yes", expect=3)["restored"]
    assert (cluster.servers("chat"), cluster.servers("search")) == untouched
    assert "May" in cluster.ask("other")[0]
    cluster.models |= cluster.with_flags("other", ["--seed", "1"])


def test_replicas_restart_one_at_a_time_so_that_one_always_answers(cluster, strixup):
    old, search = cluster.servers("chat"), cluster.servers("search")
    watch = "while sleep 0.1; do curl -s 127.0.0.1:8000/metrics | grep 'gateway_open.*chat'; done"
    with streaming(cluster.head, tokens=16, model="chat"):
        cluster.head(
            f'systemd-run --user --unit=open -p StandardOutput=file:$PWD/open sh -c "{watch}"'
        )
        strixup("restart", cluster.several(), "--model", "chat", "--yes")
        cluster.head("systemctl --user stop open")
    assert not set(old) & set(cluster.servers("chat")) and cluster.servers("search") == search
    assert set(cluster.head("cut -d' ' -f2 open").split()) == {"1"}


@pytest.mark.slow
def test_an_upgrade_fails_no_request_and_prune_then_frees_nothing(cluster, strixup):
    with streaming(cluster.head, tokens=16, model="chat"):
        digest = cluster.publish("good")
        assert (
            strixup.json("upgrade", cluster.several(), "--image", "--yes")["outcome"] == "changed"
        )
    report = strixup.json("status", cluster.several())
    assert digest in {server.get("image") for server in report["servers"]}
    assert strixup.json("prune", cluster.several(), "--yes")["freedBytes"] == 0
    assert cluster.all_answer()


def test_logs_and_bench_take_a_models_name(cluster, strixup):
    assert "MiniLM" in strixup("logs", cluster.several(), "--model=search", "-n", 500).stdout
    [result] = strixup.json("bench", cluster.several(), "--model=other", *SHORT_BENCH)["results"]
    assert result["correct"] and result["conditions"]["server"] == "other"


def test_a_dead_node_takes_only_its_own_share(cluster, strixup):
    cluster.lab("power", 2, "off")
    eventually(lambda: cluster.ask("search", "embeddings", input="a")[1] == "503")

    for opening in "abcd":
        assert cluster.ask("chat", prompt=opening, max_tokens=2)[1:] == ("200", "node1")
    states = cluster.states()
    assert (states["chat"], states["search"][0]) == (("serving", ["node1"]), "failed")
    assert strixup.json("plan", cluster.several())["outOfReach"] == ["node2"]
    old = cluster.head("pgrep -f '^llama-server.*--alias chat '")
    assert "node2" in strixup("restart", cluster.several(), "--model=chat", "--yes").stderr
    assert cluster.head("pgrep -f '^llama-server.*--alias chat '") != old


def test_all_of_it_comes_back_after_a_power_cut_with_the_engine_stopped(cluster, strixup):
    strixup.stop()
    for number in (1, 2):
        cluster.lab("power", number, "off", expect=None)
    for node in cluster.lab.nodes:
        cluster.lab("power", node.number, "on")
    for node in cluster.lab.nodes:
        node.await_boot()

    eventually(cluster.all_answer, 900, "every model")

    eventually(lambda: all(cluster.servers("chat")), what="both replicas")
    assert strixup.json("apply", cluster.several(), "--yes")["changes"] == 0
    strixup("down", cluster.several(), "--purge", "--yes")
    for node in cluster.lab.nodes:
        assert (
            node("ls .config/systemd/user .local/share/strixup 2>&1 | grep -c 'llama\\|vllm'; true")
            == "0"
        )
