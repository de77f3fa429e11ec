"""One rank of an all-reduce: allreduce.py rocm|cpu HEAD:PORT RANK RANKS"""

import datetime
import json
import sys
import time

ELEMENTS = 1 << 20
REPEATS = 5


def all_reduce(accelerator: str, store: str, rank: int, ranks: int) -> dict[str, object]:
    """Sums a tensor over all ranks, and raises unless every element of the result is right."""
    import torch
    import torch.distributed as group

    backend, device = ("gloo", "cpu") if accelerator == "cpu" else ("nccl", "cuda:0")
    group.init_process_group(
        backend, f"tcp://{store}", datetime.timedelta(minutes=5), world_size=ranks, rank=rank
    )
    expected = ranks * (ranks + 1) // 2
    seconds = []
    for _ in range(REPEATS):
        values = torch.full((ELEMENTS,), rank + 1.0, device=device)
        started = time.perf_counter()
        group.all_reduce(values)
        lowest, highest = values.min().item(), values.max().item()
        seconds.append(time.perf_counter() - started)
        if not lowest == highest == expected:
            raise ArithmeticError(f"The all-reduce gave {lowest} to {highest}, not {expected}")
    group.barrier()
    group.destroy_process_group()
    return {"ranks": ranks, "backend": backend, "millis": round(min(seconds) * 1000, 1)}


if __name__ == "__main__":
    result = all_reduce(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
    print("all-reduce:", json.dumps(result))
