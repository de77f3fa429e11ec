#!/bin/bash
# Controls a detached job: job.sh state|discard NAME INPUTS, job.sh start NAME INPUTS RUNNER COMMAND...
set -eu
verb=$1 name=$2 inputs=$3
unit=strixup-job-$name.service
if ((EUID == 0)); then
  scope=--system folder=/var/lib/strixup/jobs/$name
else
  scope=--user folder=$HOME/.local/state/strixup/jobs/$name
fi

running() {
  local state
  if state=$(systemctl "$scope" show --property=ActiveState --value "$unit" 2>/dev/null); then
    [[ $state =~ ^(active|activating|deactivating)$ ]]
  else
    # A busy or restarting systemd may not answer, but the kernel knows what runs in the unit.
    grep -qsF "/$unit" /proc/[0-9]*/cgroup
  fi
}

state() {
  local phase=NOT_STARTED code=0 quiet=0
  # The exit code is the last thing that a job writes, so with one there systemd need not be asked.
  if [[ ! -s $folder/exit ]] && running; then
    phase=RUNNING
  elif [[ -s $folder/exit && $(<"$folder/inputs") == "$inputs" ]]; then
    code=$(<"$folder/exit")
    if ((code == 0)); then phase=SUCCEEDED; else phase=FAILED; fi
  fi
  if [[ $phase == NOT_STARTED || ! -e $folder/log ]]; then
    echo "$phase $code $quiet"
    return
  fi
  quiet=$((EPOCHSECONDS - $(stat -c %Y "$folder/log")))
  echo "$phase $code $quiet"
  tail -c 8192 "$folder/log" | tr '\r' '\n'
}

# The command travels in a file, because systemd would expand $ and % in its arguments.
start() {
  if running; then
    [[ -s $folder/exit ]] || return 0
    # It has ended, and its unit has yet to go.
    systemctl "$scope" stop "$unit" 2>/dev/null || :
  fi
  rm -rf "$folder"
  mkdir -p "$folder"
  chmod 700 "$folder"
  printf '%s\n' "$inputs" >"$folder/inputs"
  printf '%s' "$1" >"$folder/runner"
  printf '%s\0' "${@:2}" >"$folder/command"
  cat >"$folder/input"
  systemd-run "$scope" --quiet --collect --unit="$unit" --description="strixup job $name" \
    --setenv=LC_ALL=C --setenv=PATH --setenv=HOME /bin/bash "$folder/runner" "$folder"
}

case $verb in
  state) state ;;
  start) start "${@:4}" ;;
  discard)
    if running; then systemctl "$scope" stop "$unit"; fi
    rm -rf "$folder"
    ;;
esac
