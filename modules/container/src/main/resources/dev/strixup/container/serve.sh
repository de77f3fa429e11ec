#!/bin/bash
# Runs any image in the foreground, on a network of its own, and forwards a Unix socket to its port:
#   serve.sh SOCKET PORT --hub-cache=FOLDER [PODMAN OPTIONS...] IMAGE [ARGUMENTS...]
# Unlike container.sh, this needs no shell in the image, and shows it nothing of other services.
set -eu
runtime=${XDG_RUNTIME_DIR:-/run/user/$UID}/strixup
socket=$runtime/sockets/$1 port=$2 hub=${3#--hub-cache=}
service=${1%.sock}
pid_file=$runtime/$service.pid
# The supervisor empties this folder after each round.
shared_memory=$runtime/shm.strixup-$service
shift 3

# podman takes this script's process id, so the proxy ends when podman does.
forward() {
  until [[ -s $pid_file ]]; do
    kill -0 $$ 2>/dev/null || return 0
    sleep 0.05
  done
  SYSTEMD_LOG_LEVEL=warning exec \
    nsenter --target="$(<"$pid_file")" --user --net --preserve-credentials \
    setpriv --pdeathsig=KILL \
    systemd-socket-activate --listen="$socket" \
    /usr/lib/systemd/systemd-socket-proxyd "127.0.0.1:$port"
}

mkdir -p -- "${socket%/*}" "$shared_memory" "$hub"
rm -f -- "$pid_file"
ulimit -S -l hard
# A server that crashes may hold 100 GB.
ulimit -c 0
forward &
exec podman --events-backend=none run --rm --pull=never --log-driver=none --cgroups=disabled \
  --network=private --http-proxy=false "--pidfile=$pid_file" \
  --ipc=host "--volume=$shared_memory:/dev/shm" --ulimit=host --group-add=keep-groups \
  --security-opt=label=disable --security-opt=seccomp=unconfined --env=PYTHONUNBUFFERED=1 "$@"
