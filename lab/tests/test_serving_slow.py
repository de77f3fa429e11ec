"""Recovery and daily use. Each case starts real vLLM anew, which is why CI leaves them out."""

import json

import pytest

from cluster import MODEL, PROGRAMS, REQUEST, USERS_PORT, Cluster

pytestmark = pytest.mark.slow

CACHE = ".cache/huggingface/hub"
LEFT_RUNNING = "podman ps -q; pgrep -af '[r]aylet|[g]cs_server|[v]llm|[V]LLM|[r]ay::|[c]onmon'"
# The guards of the port rules run as root, and stay until a purge.
LEFT_SERVING = f"{LEFT_RUNNING} --uid ops"
CLASH = "vLLM's, with $HOME and ${HOME} as text"
ON_RAY = """ray:
  env:
    PYTHONPATH: /root/.cache/vllm/plug-in
    CLASH: Ray's
    SPT_NOENV: '1'  # or a rank's title overwrites what /proc shows of its variables
    RAY_OVERRIDE_RESOURCES: '{"GPU": 1}'
"""


@pytest.fixture(scope="module")
def cluster(new_lab, strixup):
    cluster = Cluster(new_lab(), strixup)
    cluster.apply()
    return cluster


def power_cut_with_the_worker_first_back(cluster):
    for node in cluster.lab.nodes:
        cluster.lab("power", node.number, "off")
    for node in reversed(cluster.lab.nodes):
        cluster.lab("power", node.number, "on")
        node.await_boot()


def frozen_rank(cluster):
    cluster.worker(f"kill -STOP {cluster.rank(cluster.worker)}")
    cluster.head("curl -fsS http://127.0.0.1:8000/health")


FAULTS = {
    "a killed rank": lambda cluster: cluster.worker(f"kill -KILL {cluster.rank(cluster.worker)}"),
    "a frozen rank": frozen_rank,
    "a worker's reboot": lambda cluster: cluster.worker.reboot(),
    "the head's reboot": lambda cluster: cluster.head.reboot(),
    "a power cut": power_cut_with_the_worker_first_back,
}


def recovers(cluster, fault):
    cluster.strixup("engine", "stop")
    ranks = cluster.ranks()
    assert all(rank for _, rank in ranks)
    FAULTS[fault](cluster)
    cluster.await_new_ranks(ranks)


@pytest.mark.parametrize("fault", FAULTS)
def test_with_the_engine_stopped_all_ranks_come_back_after(cluster, fault):
    recovers(cluster, fault)


def is_named_and_mended(cluster, fault, words):
    cluster.worker(fault)
    findings = cluster.strixup.json("doctor", cluster.file(), expect=1)["findings"]
    errors = [(f["node"], words in f["problem"]) for f in findings if f["severity"] == "error"]
    assert errors == [("node2", True)], findings
    assert cluster.apply()["changes"] == 1


def test_doctor_names_a_stopped_service_and_another_image_and_apply_mends_only_those(cluster):
    unit = ".config/systemd/user/strixup-ray.service"
    faults = {
        "is not running": "systemctl --user stop strixup-ray",
        "another image": f"sed -i 's/@sha256:[0-9a-f]*/:latest/' {unit}",
    }
    ranks = cluster.ranks()
    for words, fault in faults.items():
        is_named_and_mended(cluster, fault, words)
    assert cluster.ranks() == ranks
    is_named_and_mended(cluster, "systemctl --user stop strixup-vllm", "vllm is not running")


def test_a_full_disk_is_named_before_any_weights_move(cluster):
    cluster.steer_hub(models={"lab/copy": {"of": MODEL}})
    cluster.worker(f"sudo mount -t tmpfs -o size=100M small {CACHE}")
    try:
        assert "disk of node2 is too full" in cluster.refusal(model="lab/copy")
    finally:
        cluster.worker(f"sudo umount {CACHE}")
    assert "lab/copy" not in cluster.served()


def test_a_cut_copy_resumes_over_the_fabric(cluster):
    def received():
        return int(cluster.worker("cat /sys/class/net/fab0/statistics/rx_bytes"))

    [file] = cluster.worker(f"ls {CACHE}/*distilgpt2/snapshots/*/model.safetensors").split()
    partial, rest = file.replace("/snapshots/", "/partial/"), 100 << 20
    cluster.worker(f"install -D {file} {partial} && truncate --size=-{rest} {partial}")
    cluster.worker(f"rm $(realpath {file}) {file}")
    served, before = cluster.served(), received()

    assert cluster.apply()["changes"] == 1
    assert rest < received() - before < cluster.weight_bytes()
    assert cluster.worker(f"sha256sum {file}") == cluster.head(f"sha256sum {file}")
    assert cluster.served() == served


def test_a_hub_that_refuses_is_named_and_the_old_model_serves_on(cluster):
    ranks = cluster.ranks()
    cluster.steer_hub(refuse=True)
    refusal = cluster.refusal(model="lab/unseen")
    cluster.steer_hub()
    assert "no answer from the hub" in refusal
    assert "HTTP 503" in refusal
    assert cluster.ranks() == ranks


def test_the_old_model_serves_until_a_gated_one_has_arrived_through_a_stall(cluster, tmp_path):
    (tmp_path / "token").write_text("hf_accepted\n")
    settings = {"model": "lab/gated", "hf_token": {"file": str(tmp_path / "token")}}
    models = {"lab/gated": {"of": MODEL, "tokens": ["hf_accepted"]}}
    ranks = cluster.ranks()
    cluster.steer_hub(models=models, stall_after=100 << 20)
    with cluster.strixup.on_a_terminal(
        "apply", cluster.file(**settings), "--yes", env={"TERM": "xterm"}, dimensions=(40, 160)
    ) as screen:
        screen.expect(r"\[#{5}-{15}\] 29%")
        assert cluster.served()["lab/gated"] == pytest.approx(100 << 20, abs=4 << 20)
        cluster.steer_hub(models=models, stall_after=200 << 20)
        screen.expect(r"\[#{11}-{9}\] 59%, [^\r\n]+ left")
        screen.sendintr()
    assert cluster.completes()
    assert cluster.ranks() == ranks
    assert cluster.head.run("pgrep -f '[h]f_accepted'").returncode == 1

    cluster.steer_hub(models=models)
    assert cluster.apply(**settings)["reboots"] == 0
    assert cluster.served()["lab/gated"] == cluster.weight_bytes()
    assert '"lab/gated"' in cluster.head("curl -fsS http://127.0.0.1:8000/v1/models")
    assert not cluster.head.run("grep -rlI hf_accepted .local/state .config").stdout


def test_an_exposed_folder_model_answers_no_route_without_the_key(cluster, tmp_path):
    (tmp_path / "key").write_text("k3y$%'\n")
    cluster.head(f"cp -rLT {CACHE}/models--distilbert--distilgpt2/snapshots/* 'my 100% $model'")
    key = {"file": str(tmp_path / "key")}
    cluster.apply(model="/home/ops/my 100% $model", listen="0.0.0.0", api_key=key)

    api = f"http://{cluster.head.address}:8000"
    keyed = "Authorization: Bearer k3y$%'"

    def statuses(paths, header=""):
        urls = " ".join(f"-o /dev/null {api}{path}" for path in paths)
        post = f"curl -gsm 60 -w '%{{http_code}} ' -H @- --json '{REQUEST}' {urls}"
        return set(cluster.worker(post, stdin=header).split())

    routes = json.loads(cluster.worker(f"curl -fsS -H @- {api}/openapi.json", stdin=keyed))["paths"]
    assert "/invocations" in routes
    assert statuses(routes) == {"401"}
    assert statuses(["/invocations", "/v1/completions"], keyed) == {"200"}


def test_a_server_that_cannot_start_backs_off_and_says_why(cluster):
    file = cluster.file("waive: [rehearsal]\n", flags=["--no-such-flag"])
    refusal = cluster.strixup("apply", file, "--yes", "--no-restore", "--json", expect=3).stdout
    assert "refuses an option" in refusal
    assert "--no-such-flag" in refusal
    assert "next try after" in cluster.strixup("logs", cluster.file()).stdout
    assert cluster.head("sudo firewall-cmd --list-ports") == ""


def test_down_leaves_nothing_running_and_apply_brings_it_back(cluster):
    cluster.apply()
    assert all("VLLM::Worker" in node(LEFT_SERVING) for node in cluster.lab.nodes)
    cluster.strixup("down", cluster.file(), "--yes")
    for node in cluster.lab.nodes:
        assert node.run(LEFT_SERVING).stdout == ""
        assert node("find $XDG_RUNTIME_DIR/strixup/shm* -mindepth 1") == ""
    cluster.worker.reboot()
    assert cluster.worker.run(LEFT_SERVING).stdout == ""
    assert cluster.apply()["reboots"] == 0
    assert cluster.completes()


@pytest.fixture(scope="module")
def on_ray(cluster):
    """vLLM's real Ray executor, the default on GPUs, with a plug-in that lets it place CPUs."""
    for node in cluster.lab.nodes:
        for file in (*PROGRAMS.glob("cpu_on_ray*.py"), *PROGRAMS.glob("*.dist-info/*")):
            target = f".cache/vllm/plug-in/{file.relative_to(PROGRAMS)}"
            node(f"install -D /dev/stdin {target}", stdin=file.read_text())
    env = {"PYTHONPATH": "/root/.cache/vllm/plug-in", "OMP_NUM_THREADS": "1", "CLASH": CLASH}
    template = "--chat-template={% for message in messages %}{{ message.content }}{% endfor %}"
    cluster.report = cluster.apply(ON_RAY, executor="ray", env=env, flags=[template])
    return cluster


def test_on_ray_each_rank_is_an_actor_and_no_port_answers_strangers(on_ray):
    assert on_ray.completes()
    for node, other in zip(on_ray.lab.nodes, reversed(on_ray.lab.nodes), strict=True):
        assert "strixup-ray" in node(f"cat /proc/{on_ray.rank(node)}/cgroup")
        assert on_ray.answering(node, other)[0] == [USERS_PORT]


def test_on_ray_a_rank_starts_with_vllms_variables_over_rays(on_ray):
    for node in on_ray.lab.nodes:
        assert f"CLASH={CLASH}" in node(f"sudo cat /proc/{on_ray.rank(node)}/environ").split("\0")


def test_a_model_with_a_template_is_proven_by_a_chat(on_ray):
    assert "answered a chat" in json.dumps(on_ray.report)


@pytest.mark.parametrize("fault", list(FAULTS)[:4])
def test_on_ray_all_ranks_come_back_after(on_ray, fault):
    recovers(on_ray, fault)


def test_a_purge_keeps_the_weights_and_the_users_edits(cluster):
    edit = ".config/systemd/user/strixup-vllm.service.d/mine.conf"
    cluster.head(f"install -D /dev/null {edit}")
    output = cluster.strixup("down", cluster.file(), "--yes", "--purge").output
    assert "the weights" in output
    assert "strixup-vllm.service.d" in output
    assert cluster.weight_bytes() > 0
    cluster.head(f"test -f {edit}")
    for node in cluster.lab.nodes:
        assert node.run(LEFT_RUNNING).stdout == ""
        assert "strixup" not in node("sudo nft list tables; podman ps -a")
        places = "/etc .config .local/share/strixup/ .local/state/strixup/ -type f"
        # The list lets prune free the image later.
        left = node(f"sudo find {places} -path '*strixup*' ! -name mine.conf")
        assert left == ".local/state/strixup/pulled-images"


def test_one_node_serves_alone(new_lab, strixup):
    lab = new_lab("--nodes", 1)
    done = strixup.json("apply", lab.cluster_file, "--yes")
    assert "capital" in done["completions"][0]["text"]


def test_a_third_node_joins_a_pipeline_by_an_edit(new_lab, strixup):
    cluster = Cluster(new_lab("--nodes", 3), strixup)
    two = cluster.file()
    two.write_text(two.read_text().replace("  - ssh: node3\n", ""))
    strixup("apply", two, "--yes")
    boots = cluster.head.boot_id(), cluster.worker.boot_id()

    # In eager mode, vLLM's CPU backend skips the warm-up that gives a pipeline its buffers. So the
    # model is traced, though not compiled: the image has no compiler.
    cluster.apply(
        pipeline_parallel=3,
        flags=["--no-enforce-eager", '--compilation-config={"mode":2,"backend":"eager"}'],
        env={
            "TORCH_COMPILE_DISABLE": "0",
            "OMP_NUM_THREADS": "1",
            "VLLM_CPU_OMP_THREADS_BIND": "nobind",
        },
    )
    assert cluster.completes()
    assert all(rank for _, rank in cluster.ranks())
    assert (cluster.head.boot_id(), cluster.worker.boot_id()) == boots
    assert cluster.served() == {MODEL: cluster.weight_bytes()}
