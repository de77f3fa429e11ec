"""container.sh against a made-up sysfs, with a podman that prints its arguments."""

import csv
import os
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "main/resources/dev/strixup/containers/container.sh"
MAPPED = "0000:0000:0000:0000:0000:ffff:c0a8:6402"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")
    path.chmod(0o755)


@pytest.fixture
def start(tmp_path):
    write(tmp_path / "bin/podman", '#!/bin/sh\nprintf "%s\\n" "$@"')
    write(tmp_path / "bin/ip", '#!/bin/sh\ncase "$*" in *100.2/32) echo "3: enp7s0 inet";; esac')
    env = {
        "PATH": f"{tmp_path}/bin:{os.defpath}",
        "HOME": f"{tmp_path}/a home",
        "XDG_RUNTIME_DIR": f"{tmp_path}/run",
        "STRIXUP_SYSFS": str(tmp_path),
    }

    def run(transport, address="192.168.100.2", options=(), image="image"):
        command = ["bash", SCRIPT, transport, address, *options]
        command += [image, "echo", "$HOME; two words"]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        return done.stdout.splitlines() or done.stderr

    return run


def gid(sysfs, device, index, value, kind):
    port = sysfs / "class/infiniband" / device / "ports/1"
    write(port / f"gids/{index}", value)
    write(port / f"gid_attrs/types/{index}", kind)


def test_the_gid_is_the_roce_v2_entry_of_the_fabric_address(start, tmp_path):
    gid(tmp_path, "mlx5_0", 1, "fe80:0000:0000:0000:0000:0000:0000:0001", "RoCE v2")
    gid(tmp_path, "mlx5_1", 2, MAPPED, "IB/RoCE v1")
    gid(tmp_path, "mlx5_1", 3, MAPPED, "RoCE v2")
    words = start("roce")
    for variable in ("NCCL_IB_GID_INDEX=3", "NCCL_IB_HCA==mlx5_1:1", "NCCL_NET=IB"):
        assert f"--env={variable}" in words
    assert words[-3:] == ["image", "echo", "$HOME; two words"]

    gid(tmp_path, "mlx5_1", 3, "0000:" * 7 + "0000", "")
    gid(tmp_path, "mlx5_1", 4, MAPPED, "RoCE v2")
    assert "--env=NCCL_IB_GID_INDEX=4" in start("roce")


def test_infiniband_takes_the_port_of_its_interface_and_no_gid(start, tmp_path):
    write(tmp_path / "class/net/enp7s0/device/infiniband/mlx4_0/node_type", "1: CA")
    write(tmp_path / "class/net/enp7s0/dev_port", 1)
    words = start("infiniband")
    assert "--env=NCCL_IB_HCA==mlx4_0:2" in words
    assert not any("GID" in word for word in words)
    assert {"--env=NCCL_PROTO=LL", "--env=NCCL_ALGO=Ring"} < set(words)
    assert not any("NCCL_PROTO" in word for word in start("ethernet"))


def test_ethernet_names_its_interface_and_turns_rdma_off(start):
    words = start("ethernet")
    for variable in (
        "GLOO_SOCKET_IFNAME=enp7s0",
        "VLLM_HOST_IP=192.168.100.2",
        "NCCL_IB_DISABLE=1",
    ):
        assert f"--env={variable}" in words


def test_nothing_starts_without_the_address_or_its_gid(start):
    assert "no interface has the fabric address" in start("ethernet", "192.168.100.9")
    assert "no RDMA device has a RoCE v2 GID" in start("roce")


def test_a_container_shares_memory_and_vllms_sockets_only_with_the_one_beside_it(start, tmp_path):
    def shared(*options):
        words = start("ethernet", options=options)
        assert "--env=VLLM_RPC_BASE_PATH=/dev/shm" in words
        [volume] = [word for word in words if word.endswith(":/dev/shm")]
        return volume.removeprefix(f"--volume={tmp_path}/run/strixup/").partition(":")[0]

    script = '#!/bin/sh\nif [ "$1" = container ]; then echo 7; else printf "%s\\n" "$@"; fi'
    write(tmp_path / "bin/podman", script)
    assert shared() == "shm"
    assert shared("--name=one") == "shm.one"
    assert shared("--beside=one", "--name=two") == "shm.one"


def test_a_hub_cache_of_any_name_takes_the_place_of_the_default_one(start, tmp_path):
    def mounted(words):
        return next(csv.reader(word[8:] for word in words if word.startswith("--mount=")))

    folder = tmp_path / 'big: "disk", two/hub'
    assert mounted(start("none", options=[f"--hub-cache={folder}"])) == [
        "type=bind",
        f"source={folder}",
        "destination=/root/.cache/huggingface/hub",
    ]
    assert folder.is_dir()
    assert not (tmp_path / "a home/.cache/huggingface").exists()
    assert f"source={tmp_path}/a home/.cache/huggingface/hub" in mounted(start("none"))


def test_the_proxy_stays_outside_unless_a_later_option_asks_for_it(start):
    words = start("none", options=["--http-proxy=true"])
    assert words.index("--http-proxy=false") < words.index("--http-proxy=true")


def test_a_crash_leaves_no_core_dump(start, tmp_path):
    write(tmp_path / "bin/podman", "#!/bin/bash\nulimit -H -c")
    assert start("none") == ["0"]


def test_each_image_keeps_its_own_kernels(start, tmp_path):
    kernels = tmp_path / "a home/.cache/vllm/strixup-kernels"
    write(kernels / "aa/aiter/package/path", "/opt/aiter/jit")
    assert {
        f"--volume={kernels}/aa/aiter:/root/.aiter",
        f"--volume={kernels}/aa/aiter/package/jit:/opt/aiter/jit",
        f"--volume={kernels}/aa/tilelang:/root/.tilelang",
    } < set(start("none", options=["--name=x"], image="host:5000/image@sha256:aa"))
    assert not any("/aa/" in word for word in start("none", image="host:5000/image@sha256:bb"))


def test_a_network_of_the_callers_replaces_the_hosts(start):
    assert "--network=host" in start("none")
    assert "--network=host" not in start("none", options=["--network=none"])
