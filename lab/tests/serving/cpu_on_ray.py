"""A vLLM plug-in that lets the real Ray executor place CPU ranks, as if each node had a GPU."""

from vllm.platforms.cpu import CpuPlatform


class PlacedPlatform(CpuPlatform):
    ray_device_key = "GPU"

    @classmethod
    def device_control_id_to_physical_device_id(cls, device_id):
        return int(device_id)
