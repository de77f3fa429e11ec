#!/bin/bash
# Controls one of the user's services: service.sh state|enable|outdate|restart|stop|forget NAME
set -eu
verb=$1 name=$2
unit=$name.service
runtime=${XDG_RUNTIME_DIR:-/run/user/$UID}
# The unit points this link at the hash of its inputs each time it starts.
started=$runtime/$name.inputs

# Without a user manager nothing runs. But a busy one's silence must not read as "stopped", for
# which the cure is a restart.
show() {
  local said
  for _ in 1 2 3; do
    if said=$(systemctl --user show --property="$1" "$unit" 2>/dev/null); then
      echo "$said"
      return
    fi
    grep -qsF "/$unit" /proc/[0-9]*/cgroup || return 0
    sleep 1
  done
  echo "$unit has processes, but systemctl --user does not answer" >&2
  return 1
}

case $verb in
  state)
    age=0
    if [[ -L $started ]]; then age=$(($(date +%s) - $(stat -c %Y "$started"))); fi
    show ActiveState,UnitFileState,NRestarts
    printf '%s\n' "inputs=$(readlink "$started")" "age=$age"
    ;;
  enable) systemctl --user enable --quiet "$unit" ;;
  outdate) rm -f "$started" ;;
  restart)
    systemctl --user daemon-reload
    systemctl --user enable --quiet "$unit"
    sync --data "$HOME/.config/systemd/user/default.target.wants"
    systemctl --user reset-failed "$unit" 2>/dev/null || true
    # A start that fails is tried again by systemd, and judged by the next inspection.
    systemctl --user restart "$unit" || [[ $(show ActiveState) == ActiveState=activating ]]
    ;;
  stop)
    systemctl --user disable --quiet --now "$unit"
    systemctl --user reset-failed "$unit" 2>/dev/null || true
    rm -f "$started"
    ;;
  forget) systemctl --user daemon-reload ;;
esac
