"""Asks the Ray cluster at RAY_ADDRESS for its live nodes, or for an all-reduce across them."""

import importlib
import json
import os
import socket
import sys
from typing import Any

import ray


def live_nodes() -> list[dict[str, Any]]:
    return [
        {"address": node["NodeManagerAddress"], "gpus": int(node["Resources"].get("GPU", 0))}
        for node in ray.nodes()
        if node["Alive"]
    ]


def all_reduce_job(accelerator: str, addresses: list[str]) -> object:
    allreduce = importlib.import_module("allreduce")  # installed beside this file

    ray.cloudpickle.register_pickle_by_value(allreduce)
    with socket.create_server((addresses[0], 0)) as free:
        store = f"{addresses[0]}:{free.getsockname()[1]}"
    # A rank claims its node and not its GPU, which a running server may have claimed already.
    rank_on = ray.remote(num_cpus=0, max_calls=1, max_retries=0)(allreduce.all_reduce).options
    ranks = [
        rank_on(resources={f"node:{address}": 0.001}).remote(
            accelerator, store, rank, len(addresses)
        )
        for rank, address in enumerate(addresses)
    ]
    return ray.get(ranks, timeout=600)[0]


def main(verb: str, *arguments: str) -> None:
    host, port = os.environ["RAY_ADDRESS"].split(":")
    # Ray itself would go on trying for minutes.
    socket.create_connection((host, int(port)), timeout=10).close()
    ray.init(logging_level="WARNING")
    if verb == "nodes":
        print("nodes:", json.dumps({"live": live_nodes()}))
    else:
        occasion, accelerator, *addresses = arguments
        print("Proof", occasion)
        print("all-reduce:", json.dumps(all_reduce_job(accelerator, addresses)))


if __name__ == "__main__":
    main(*sys.argv[1:])
