#!/bin/bash
# record.sh FOLDER RUNTIME_FOLDER VERB [ARGUMENT...]: a node's copy of the cluster's record.
#
# FOLDER has record.json, bench.jsonl, "self" (the login by which the record knows this node) and
# "holder" (the run that has the lease). RUNTIME_FOLDER/lease names that run too, with the uptime at
# its last renewal. After a reboot only "holder" is left, and the lease counts from the start of
# init. No wall clock is involved, and a full disk does not prevent a lease.
set -eu -o pipefail
folder=$1 runtime=$2 verb=$3
shift 3

read_lease() {
  read -r now _ </proc/uptime
  now=${now%.*} holder=- renewed=0
  if [[ -e $runtime/lease ]]; then
    read -r holder renewed <"$runtime/lease"
  elif [[ -s $folder/holder ]]; then
    read -r holder <"$folder/holder"
    if [[ -r /proc/1/stat ]]; then renewed=$(($(cut -d' ' -f22 /proc/1/stat) / 100)); fi
  fi
}

lock() {
  mkdir -p "$runtime"
  exec 9<"$runtime"
  flock 9
  read_lease
}

checksum() {
  local sum=-
  if [[ -e $folder/$1 ]]; then sum=$(sha256sum <"$folder/$1") || return; fi
  echo "${sum%% *}"
}

stamp() {
  echo "$1 $now" >"$runtime/lease.new"
  mv "$runtime/lease.new" "$runtime/lease"
}

# Replaces a file with standard input. Settings can be private, so only the login's group may read.
replace() {
  local draft=$folder/$1.new
  mkdir -p "$folder" || return
  if ! { (umask 027 && cat >"$draft") && chgrp "${SUDO_GID:-0}" "$draft" && sync "$draft"; }; then
    rm -f "$draft"
    return 1
  fi
  mv "$draft" "$folder/$1"
  sync "$folder"
}

require() {
  [[ $1 == "$2" ]] || exit 199
}

umask 022
case $verb in
  look)
    read_lease
    record=$(checksum record.json)
    results=$(checksum bench.jsonl)
    self=-
    if [[ -e $folder/self ]]; then self=$(<"$folder/self"); fi
    printf '%s\n' "$holder" $((now - renewed)) "$record" "$results" "$self"
    ;;
  read) cat "$folder/$1" ;;
  take) # RUN, and the HOLDER and the record's CHECKSUM that it has seen
    lock
    [[ $holder == "$1" ]] || require "$holder $(checksum record.json)" "$2 $3"
    stamp "$1"
    replace holder <<<"$1" || rm -f "$folder/holder"
    ;;
  renew)
    if [[ -e $runtime/lease || -e $folder/holder ]]; then
      lock
      if [[ $holder == "$1" ]]; then stamp "$1"; fi
    fi
    ;;
  write) # RUN SELF
    lock
    require "$holder" "$1"
    replace record.json
    replace self <<<"$2"
    ;;
  write-results)
    lock
    if [[ -e $folder/record.json ]]; then replace bench.jsonl; fi
    ;;
  release | remove)
    lock
    if [[ $holder == "$1" ]]; then
      if [[ $verb == remove ]]; then rm -f "$folder"/*; fi
      rm -f "$folder/holder" "$runtime/lease"
      rmdir "$folder" "${folder%/*}" 2>/dev/null || true
    fi
    ;;
esac
