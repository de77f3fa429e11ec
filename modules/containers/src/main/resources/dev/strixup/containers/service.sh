#!/bin/bash
# Controls one of the user's services: service.sh state|enable|outdate|restart|stop|forget NAME
set -eu
verb=$1 name=$2
unit=$name.service
runtime=${XDG_RUNTIME_DIR:-/run/user/$UID}
# The unit points this link at the hash of its inputs each time it starts.
started=$runtime/$name.inputs

show() {
  systemctl --user show --property="$1" --value "$unit" 2>/dev/null || true
}

case $verb in
  state)
    age=0
    if [[ -L $started ]]; then age=$(($(date +%s) - $(stat -c %Y "$started"))); fi
    printf '%s\n' "active=$(show ActiveState)" "enabled=$(show UnitFileState)" \
      "restarts=$(show NRestarts)" "inputs=$(readlink "$started")" "age=$age"
    ;;
  enable) systemctl --user enable --quiet "$unit" ;;
  outdate) rm -f "$started" ;;
  restart)
    systemctl --user daemon-reload
    systemctl --user enable --quiet "$unit"
    sync "$HOME/.config/systemd/user/default.target.wants"
    systemctl --user reset-failed "$unit" 2>/dev/null || true
    # A start that fails is tried again by systemd, and judged by the next inspection.
    systemctl --user restart "$unit" || [[ $(show ActiveState) == activating ]]
    ;;
  stop)
    systemctl --user disable --quiet --now "$unit"
    systemctl --user reset-failed "$unit" 2>/dev/null || true
    rm -f "$started"
    ;;
  forget) systemctl --user daemon-reload ;;
esac
