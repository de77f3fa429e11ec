#!/bin/bash
# Runs a rootless container on the host's network, in the foreground:
#   container.sh TRANSPORT ADDRESS [--beside=CONTAINER] [--hub-cache=FOLDER] [PODMAN OPTIONS...]
#     IMAGE COMMAND...
# The interface, RDMA device and GID are looked up now from the node's fabric ADDRESS, because names
# and GID indexes move between boots. The transport "none" leaves the fabric out. Each option is one
# word, and wins over those set here.
set -eu
shopt -s nullglob
transport=$1 address=$2
shift 2
sys=${STRIXUP_SYSFS:-/sys}
runtime=${XDG_RUNTIME_DIR:-/run/user/$UID}/strixup
options=(--rm --pull=never --log-driver=none --ipc=host --ulimit=host
  --group-add=keep-groups --security-opt=label=disable --security-opt=seccomp=unconfined
  --env=PYTHONUNBUFFERED=1 --env=PYTHONDONTWRITEBYTECODE=1
  # The container stays in the caller's unit, so stopping the unit leaves nothing behind.
  --cgroups=disabled
  # The fabric never goes through the login's proxy. A download asks for it with a later option.
  --http-proxy=false)

fail() {
  echo "strixup: $*" >&2
  exit 69
}

share() {
  mkdir -p "$1"
  options+=("--volume=$1:$2")
}

# Runs inside, before the command. Some images set ROCm's paths only for login shells, so their
# profile is read, beneath the variables that STRIXUP_GIVEN names.
enter() {
  local script variable
  # shellcheck source=/dev/null
  while IFS= read -rd '' variable; do
    [[ "$STRIXUP_GIVEN " == *" ${variable%%=*} "* ]] || export "${variable?}" 2>/dev/null
  done < <(
    for script in /etc/profile.d/*.sh; do source "$script"; done </dev/null &>/dev/null
    env -0
  )
  unset STRIXUP_GIVEN STRIXUP_ENTER
  [[ -d ~/.aiter/package ]] || copy_out_aiter 2>/dev/null
  exec "$@"
}

# AITER builds its modules inside its own package, so later containers get a copy mounted there.
# AITER_JIT_DIR would hide the modules that the image has built, and is reported to hang.
copy_out_aiter() {
  local package draft
  package=$(python3 -c 'from importlib.util import find_spec; print(find_spec("aiter").origin)') &&
    draft=$(mktemp -d ~/.aiter/draft.XXXXXX) || return
  cp -R --preserve=timestamps "${package%/*}/jit" "$draft/jit" &&
    echo "${package%/*}/jit" >"$draft/path" &&
    find "$draft" -type f -exec sync --data {} + &&
    mv -T "$draft" ~/.aiter/package
  rm -rf "$draft"
}

# Index 1 is right only by luck: take the RoCE v2 entry that holds the fabric's IPv4 address.
use_roce() {
  local octets wanted gid port
  IFS=. read -ra octets <<<"$address"
  printf -v wanted '0000:0000:0000:0000:0000:ffff:%02x%02x:%02x%02x' "${octets[@]}"
  # One grep for all, since a port has up to 1024 entries.
  while read -r gid; do
    port=${gid%/gids/*}
    if grep -qsx 'RoCE v2' "$port/gid_attrs/types/${gid##*/}"; then
      use_rdma "${port%/ports/*}" "${port##*/}"
      options+=("--env=NCCL_IB_GID_INDEX=${gid##*/}")
      return
    fi
  done < <(grep -lsxF "$wanted" /dev/null "$sys"/class/infiniband/*/ports/*/gids/*)
  fail "no RDMA device has a RoCE v2 GID for $address"
}

use_infiniband() {
  local devices=("$sys/class/net/$interface"/device/infiniband/*)
  ((${#devices[@]})) || fail "no RDMA device belongs to $interface"
  use_rdma "${devices[0]}" $(($(<"$sys/class/net/$interface/dev_port") + 1))
  # The guide's choice for the small all-reduces of decoding.
  options+=(--env=NCCL_PROTO=LL --env=NCCL_ALGO=Ring)
}

# NCCL_NET makes the fall-back to TCP, which is silent otherwise, an error.
use_rdma() {
  options+=(--device=/dev/infiniband --env=NCCL_NET=IB --env=NCCL_IB_DISABLE=0
    "--env=NCCL_IB_HCA==${1##*/}:$2" --env=NCCL_IB_TIMEOUT=23 --env=NCCL_IB_RETRY_CNT=7
    --env=NCCL_NET_GDR_LEVEL=0)
}

if [[ $transport != none ]]; then
  read -r _ interface _ < <(ip -oneline -4 address show to "$address/32") ||
    fail "no interface has the fabric address $address"
  options+=("--env=VLLM_HOST_IP=$address" "--env=GLOO_SOCKET_IFNAME=$interface"
    "--env=NCCL_SOCKET_IFNAME==$interface")
  case $transport in
    roce) use_roce ;;
    infiniband) use_infiniband ;;
    *) options+=(--env=NCCL_IB_DISABLE=1) ;;
  esac
fi

# Paths inside are the same on every node, whoever the user is. The user's token stays outside.
for cache in vllm triton; do
  share "$HOME/.cache/$cache" "/root/.cache/$cache"
done
share "$HOME/.local/share/strixup" /strixup:ro
share "$HOME/.local/state/strixup/ray" /tmp/ray
# A server listens here and on no port, so that only the user's own gateway reaches it.
share "$runtime/sockets" /run/strixup/sockets
# The server and the rank that Ray starts beside it are in two containers, and meet at sockets here.
options+=(--env=VLLM_RPC_BASE_PATH=/dev/shm)
options+=(--env=HOME=/root --env=HF_HUB_CACHE=/root/.cache/huggingface/hub
  --env=TRITON_CACHE_DIR=/root/.cache/triton)

owner=
if [[ $1 == --beside=* ]]; then
  owner=${1#*=}
  # By path and not by name, or podman would refuse to remove that container before this one.
  pid=$(podman container inspect --format='{{.State.Pid}}' "${1#*=}" 2>/dev/null) || pid=0
  ((pid)) || fail "${1#*=} is not running"
  options+=("--pid=ns:/proc/$pid/ns/pid" --cgroups=enabled)
  shift
fi

hub=$HOME/.cache/huggingface/hub
if [[ $1 == --hub-cache=* ]]; then
  hub=${1#*=}
  shift
fi
mkdir -p -- "$hub"
# Unlike --volume, this takes any path: it is a line of CSV.
options+=("--mount=type=bind,\"source=${hub//\"/\"\"}\",destination=/root/.cache/huggingface/hub")

network=--network=host
for image; do
  [[ $image == -* ]] || break
  if [[ $image == --network=* ]]; then network=; fi
  if [[ $image == --name=* ]]; then owner=${owner:-${image#*=}}; fi
done
options+=(${network:+"$network"})

# A named container has shared memory of its own, so that what a killed rank leaves can be freed
# without harm to other services. A container beside it uses the same.
share "$runtime/shm${owner:+.$owner}" /dev/shm

# These caches know a kernel only by its name, so each image has its own.
kernels=$HOME/.cache/vllm/strixup-kernels/${image##*[:/]}
share "$kernels/aiter" /root/.aiter
share "$kernels/tilelang" /root/.tilelang
if [[ -s $kernels/aiter/package/path ]]; then
  share "$kernels/aiter/package/jit" "$(<"$kernels/aiter/package/path")"
fi

given=
for word in "${options[@]}" "$@"; do
  [[ $word == -* ]] || break
  if [[ $word =~ ^--env=([[:alnum:]_]+) ]]; then given+=" ${BASH_REMATCH[1]}"; fi
  if [[ $word == --env-file=* ]]; then given+=" $(cut -d= -f1 "${word#*=}" | paste -sd' ')"; fi
done
# shellcheck disable=SC2016 # expanded inside
options+=("--env=STRIXUP_GIVEN=$given" "--env=STRIXUP_ENTER=$(declare -f enter copy_out_aiter)"
  '--entrypoint=["bash", "-c", "eval \"$STRIXUP_ENTER\"; enter \"$@\"", "strixup"]')

ulimit -S -l hard
# A rank that crashes may hold 100 GB.
ulimit -c 0
exec podman --events-backend=none run "${options[@]}" "$@"
