"""Real llama.cpp with layers on two nodes. The long cases are in test_llama_slow.py."""

import json
import shutil

import pytest

from cluster import ANY_SPEED, BABBLE, SHORT_BENCH, USERS_PORT, LlamaCluster
from engines import runs
from harness import eventually

REPOSITORY = "lab/SmolLM2-135M-Instruct-GGUF"


@pytest.fixture(scope="module")
def cluster(new_lab, strixup):
    cluster = LlamaCluster(new_lab("--engine", "llama"), strixup)
    cluster.name_a_dead_proxy()
    cluster.first_run = cluster.apply()
    return cluster


def test_the_proof_is_a_right_answer_with_layers_on_every_node(cluster):
    assert "Paris" in cluster.first_run["completions"][0]["text"]
    head, worker = cluster.first_run["placement"]
    assert min(head["mebibytes"], worker["mebibytes"]) > 40
    assert worker["transport"] == "TCP"
    assert cluster.apply()["changes"] == 0


def test_making_the_toolbox_stops_no_container_even_after_podman_was_upgraded(cluster):
    stamp, ranks = ".config/toolbox/podman-system-migrate", cluster.ranks()
    cluster.worker(f"podman rm strixup && echo 4.0.0 >{stamp}")

    assert cluster.apply()["changes"] == 1

    assert cluster.ranks() == ranks
    assert cluster.worker(f"cat {stamp}") == "4.0.0"


def test_the_head_alone_fetches_the_parts_of_one_quantisation_once(cluster):
    find = "find -L .cache/huggingface/hub -name '*.gguf' -printf '%f %s\\n'"
    held = {name: int(size) for name, size in map(str.split, cluster.head(find).splitlines())}
    served = cluster.served()
    assert len(held) == 2
    assert served.keys() == held.keys()
    assert all(size <= served[name] < 1.5 * size for name, size in held.items())
    assert cluster.worker(find) == ""


def test_status_logs_doctor_and_models_speak_of_llama(cluster, strixup):
    status = strixup.json("status", cluster.file())
    assert [(row["service"], row["state"]) for row in status["services"]] == [
        ("llama", "serving")
    ] * 2
    assert status["serving"]
    assert "Starting RPC server" in strixup("logs", cluster.file(), "--node", "node2").stdout
    findings = strixup.json("doctor", cluster.file())["findings"]
    assert [finding for finding in findings if finding["step"].startswith("llama.")] == []
    fits = {row["model"]: row["fits"] for row in strixup.json("models", cluster.file())["models"]}
    assert fits == {f"{REPOSITORY}:{name}": "yes, on 1 node(s)" for name in ("Q8_0", "F16")}


def test_bench_measures_it_and_finds_its_answers_right(cluster, strixup):
    options = ["--prompt", 16, "--output", 8, "--concurrency", 2, "--runs", 1]
    [result] = strixup.json("bench", cluster.file(), *options)["results"]
    assert result["correct"] and result["tokensPerSecond"] > 0 and not result["disturbed"]
    assert result["conditions"]["engine"].startswith("llama.cpp b")
    assert cluster.first_run["completions"][0]["tokensPerSecond"] > 0


def test_only_the_fabric_reaches_the_rpc_port(cluster):
    from_management, from_fabric = cluster.answering(cluster.worker, cluster.head)
    assert from_management == [USERS_PORT]
    assert "29403" in from_fabric


def test_a_killed_worker_is_replaced_and_named(cluster, strixup):
    old = cluster.ranks()
    cluster.worker(f"kill -KILL {cluster.rank(cluster.worker)}")
    cluster.await_new_ranks(old)
    [endpoint] = strixup.json("status", cluster.file())["endpoints"]
    assert endpoint["lastFailure"].endswith("exit code 137 (on node2)")


def test_what_cannot_work_is_refused_while_the_old_server_runs_on(cluster):
    ranks = cluster.ranks()
    assert "Q8_0 (138 MiB), F16 (258 MiB)" in cluster.refusal(model=REPOSITORY)
    assert "has no option --no-such" in cluster.refusal(flags=["--no-such"])
    assert cluster.ranks() == ranks


def test_a_pasted_address_and_a_pasted_line_of_flags_serve_on_both_nodes(cluster):
    address = f"https://huggingface.co/{REPOSITORY}/tree/main/Q8_0"
    run = cluster.apply(model=address, flags="--jinja -ngl 99 -c 2048 --no-mmap \\\n --temp=0.25")
    assert "Paris" in run["completions"][0]["text"]
    assert min(node["mebibytes"] for node in run["placement"]) > 40
    given = json.loads(cluster.head("curl -fsS --noproxy '*' http://127.0.0.1:8000/props"))
    settings = given["default_generation_settings"]
    assert (settings["n_ctx"], settings["params"]["temperature"]) == (2048, 0.25)


def test_a_clusters_life_from_two_state_folders(cluster, own_strixup, second_strixup):
    a, b = own_strixup, second_strixup

    def file(name="first", **settings):
        # The benchmarks of an upgrade are fitted to the context, so a small one keeps them short.
        return cluster.file(ANY_SPEED, context=256, served_name=name, **settings)

    def known_to(strixup, name):
        status = strixup.json("status", file(name))
        return (
            [status[field] for field in ("serving", "fileDiffers", "number", "kind", "state")],
            runs(strixup, file(name), "number", "id", "kind", "state", "restored", "changed"),
            strixup.json("bench", file(name), "--history")["results"],
        )

    applied = a.json("apply", file(), "--yes")
    [measured] = a.json("bench", file(), *SHORT_BENCH)["results"]
    status, _, results = known = known_to(b, "first")
    assert status == [True, False, applied["number"], "apply", "done"]
    assert results[-1]["tokensPerSecond"] == measured["tokensPerSecond"]
    assert known_to(a, "first") == known

    assert b.json("apply", file("bad", flags=BABBLE), "--yes", expect=3)["restored"]
    assert cluster.served_name() == "first"

    old, new = cluster.digest(), cluster.publish("good")
    assert a.json("upgrade", file(), "--image", "--yes")["outcome"] == "changed"
    assert cluster.digest() == new

    assert b.json("prune", file(), "--yes")["freedBytes"] == 0
    with cluster.offline():
        assert b.json("rollback", file(), "--yes")["outcome"] == "changed"
    assert cluster.digest() == old

    ranks = cluster.ranks()
    a("restart", file(), "--yes")
    assert cluster.digest() == old and not set(ranks) & set(cluster.ranks())

    a("watch", file(), "--every=10s", "--mend")
    b("apply", file("second"), "--yes")
    cluster.worker("systemctl --user stop strixup-llama")
    eventually(lambda: cluster.rank(cluster.worker), 300, "the watch to start the service")
    eventually(lambda: runs(b, file("second"), "kind", "state")[-1] == ("mend", "done"), 300)
    assert cluster.digest() == old and cluster.served_name() == "second"

    known = known_to(a, "second")
    a.stop()
    shutil.rmtree(a.home)
    a.home.mkdir()
    assert known_to(a, "second") == known_to(b, "second") == known
    life = [kind for number, _, kind, *_ in known[1] if number >= applied["number"]]
    assert life == ["apply", "apply", "upgrade", "rollback", "restart", "apply", "mend"]

    b("down", file("second"), "--yes")
    assert [rank for _, rank in cluster.ranks()] == ["", ""]
    assert a.json("status", file("second"))["kind"] == "down"
