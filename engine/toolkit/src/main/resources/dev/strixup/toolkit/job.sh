#!/bin/bash
# Controls a detached job: job.sh state|discard NAME INPUTS, job.sh start NAME INPUTS RUNNER COMMAND...
set -eu
verb=$1 name=$2 inputs=$3
unit=strixup-job-$name.service
if ((EUID == 0)); then
  scope=--system runtime=/run folder=/var/lib/strixup/jobs/$name
else
  scope=--user runtime=${XDG_RUNTIME_DIR:-/run/user/$UID} folder=$HOME/.local/state/strixup/jobs/$name
fi

running() {
  local state
  # A job with no folder and no unit file is not running. This check is faster than systemctl.
  [[ -d $folder || -e $runtime/systemd/transient/$unit ]] || return 1
  if state=$(systemctl "$scope" show --property=ActiveState --value "$unit" 2>/dev/null); then
    [[ $state =~ ^(active|activating|deactivating)$ ]]
  else
    # A busy or restarting systemd may not answer, but the kernel knows what runs in the unit.
    grep -qsF "/$unit" /proc/[0-9]*/cgroup
  fi
}

boot=$(</proc/sys/kernel/random/boot_id)
readonly killed=137

# What a job cannot always write down itself: that its disk is full, or who killed it.
explain() {
  local full
  full=$(df --output=avail,target "$folder" "$HOME" / /var /var/tmp /tmp /boot 2>/dev/null |
    awk 'NR > 1 && $1 < 4096 && !seen[$2]++ {printf " %s", $2}')
  if [[ -n $full ]]; then
    printf '\nstrixup: No space left on device. The full disk is mounted at%s\n' "$full"
  elif (($1 != killed)); then
    return
  elif journalctl "$scope" --quiet --unit="$unit" --since="@$(stat -c %Y "$folder/inputs")" 2>/dev/null |
    grep -qE 'OOM killer|oom-kill|oomd killed'; then
    printf '\nstrixup: the job was killed by the OOM killer\n'
  else
    printf '\nstrixup: the job was killed\n'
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
  elif [[ $(cat "$folder/inputs" "$folder/boot" 2>/dev/null) == "$inputs"$'\n'"$boot" ]]; then
    # It was started in this boot, and has gone without a word.
    phase=FAILED code=$killed
  fi
  if [[ $phase != NOT_STARTED && -e $folder/log ]]; then
    local latest=$folder/log
    if [[ -s $folder/exit ]]; then latest=$folder/exit; fi
    quiet=$((EPOCHSECONDS - $(stat -c %Y "$latest")))
  fi
  echo "$phase $code $quiet"
  if [[ $phase != NOT_STARTED ]]; then tail -c 8192 "$folder/log" 2>/dev/null | tr '\r' '\n'; fi
  if [[ $phase == FAILED ]]; then explain "$code"; fi
}

# The command travels in a file, because systemd would expand $ and % in its arguments.
start() {
  # Two steps may ask for the same job at once.
  mkdir -p "${folder%/*}"
  exec 9<"${folder%/*}"
  flock 9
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
    --setenv=LC_ALL=C --setenv=PATH --setenv=HOME /bin/bash "$folder/runner" "$folder" 9<&-
  echo "$boot" >"$folder/boot"
}

case $verb in
  state) state ;;
  start) start "${@:4}" ;;
  discard)
    if running; then systemctl "$scope" stop "$unit"; fi
    rm -rf "$folder"
    ;;
esac
