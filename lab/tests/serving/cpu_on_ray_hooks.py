"""The entry points of cpu_on_ray, apart from it because vLLM loads them before any platform."""


def platform():
    return "cpu_on_ray.PlacedPlatform"


def general():
    from vllm.distributed.device_communicators.cpu_communicator import CpuCommunicator

    # Under Ray, vLLM takes CPU ranks for neighbours that share memory.
    CpuCommunicator._all_group_ranks_share_shm_group_name = lambda self: False
