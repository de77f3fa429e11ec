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
  case $(systemctl "$scope" show --property=ActiveState --value "$unit" 2>/dev/null) in
    active | activating | deactivating) return 0 ;;
    *) return 1 ;;
  esac
}

state() {
  local phase=NOT_STARTED code=0 quiet=0
  if running; then
    phase=RUNNING
  elif [[ -s $folder/exit && $(cat "$folder/inputs") == "$inputs" ]]; then
    code=$(<"$folder/exit")
    if ((code == 0)); then phase=SUCCEEDED; else phase=FAILED; fi
  fi
  if [[ $phase == NOT_STARTED || ! -e $folder/log ]]; then
    echo "$phase $code $quiet"
    return
  fi
  quiet=$(($(date +%s) - $(stat -c %Y "$folder/log")))
  echo "$phase $code $quiet"
  tail -c 8192 "$folder/log" | tr '\r' '\n'
}

# The command travels in a file, because systemd would expand $ and % in its arguments.
start() {
  running && return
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
