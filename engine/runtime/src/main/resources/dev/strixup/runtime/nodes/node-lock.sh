#!/bin/bash
# node-lock.sh claim|run FOLDER RECORD RUN WORK TOKEN [COMMAND...]
#
# Only the run that FOLDER/lease names may change this node. A run of strixup 0.1.0 has an empty RUN
# and takes no lease, so it may go on only until the node has a RECORD.
# FOLDER/guard/WORK.token holds the token of the one attempt that may run commands for that work, and
# each such command holds a shared lock on the file while it runs.
set -eu
verb=$1 folder=$2/guard record=$3 run=$4 file=$2/guard/$5.token token=$6

deny() {
  echo "$1" >&2
  exit 199
}

holder=
if [[ -e $2/lease ]]; then read -r holder _ <"$2/lease"; fi
if [[ $holder != "$run" || (-z $run && -e $record) ]]; then
  echo "$token" >&2
  exit 198
fi

case $verb in
  claim)
    umask 022
    mkdir -p "$folder"
    exec 8>>"$folder/owner"
    flock 8
    if [[ $(<"$folder/owner") != "$run" ]]; then
      for other in "$folder"/*.token; do
        [[ -e $other ]] || continue
        flock -n "$other" truncate -s 0 "$other" ||
          deny "A command of an earlier run is still running on the node"
      done
      echo "$run" >"$folder/owner"
    fi
    exec 9>>"$file"
    flock -n 9 || deny "A command of an earlier attempt is still running on the node"
    echo "$token" >"$file"
    ;;
  run)
    [[ -e $file ]] || deny "$token"
    exec 9<"$file"
    flock -s 9
    [[ $(<"$file") == "$token" ]] || deny "$token"
    # The lock stays with this shell: a daemon that the command starts must not inherit it.
    status=0
    "${@:7}" 9<&- || status=$?
    exit "$status"
    ;;
esac
