#!/bin/bash
# Runs inside a container, and reports what a service would find there, in sections.
shopt -s nullglob

usable() {
  local device
  for device; do
    [[ -r $device && -w $device ]] && echo "$device"
  done
}

ask() {
  if command -v "$1" >/dev/null; then timeout 60 "$@" 2>&1; else echo "(not in the image)"; fi
}

echo "== memlock"
ulimit -l
if [[ -e /dev/kfd ]]; then
  echo "== gpu-devices"
  usable /dev/kfd /dev/dri/renderD*
  echo "== rocminfo"
  ask rocminfo | grep -E 'Name: +gfx|not in the image|nable to|rror|NOT loaded' | head -n 10
fi
if [[ -v NCCL_IB_HCA ]]; then
  device=${NCCL_IB_HCA#=}
  echo "== rdma-port"
  echo "$device${NCCL_IB_GID_INDEX:+, GID $NCCL_IB_GID_INDEX}"
  echo "== rdma-devices"
  usable /dev/infiniband/uverbs*
  echo "== ibv_devinfo"
  ask ibv_devinfo -d "${device%:*}" -i "${device#*:}" | head -n 30
fi
echo "== end"
