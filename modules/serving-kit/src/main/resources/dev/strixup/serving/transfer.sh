#!/bin/bash
# Brings files into a snapshot of the Hugging Face cache:
#   transfer.sh [--replace] REPOSITORY COMMIT SSH_CONFIG DOWNLOADER [NAME SIZE DIGEST SOURCE]...
# A source is a URL, a path, or HOST:PATH. Standard input may hold a token for the URLs. A file
# shows in the snapshot only once it is whole and verified; until then it is resumed after any cut.
# DOWNLOADER is the text of download.py.
# With --replace, a file that is there is fetched all the same, and stays until the new one is verified.
set -u
replace=0
if [[ $1 == --replace ]]; then
  replace=1
  shift
fi
repository=$1 commit=$2 ssh_config=$3 downloader=$4
shift 4
IFS= read -r token
parallel=4
attempts=${STRIXUP_TRANSFER_ATTEMPTS:-5}
# What an attempt at a file may end in, besides success and failure.
gave_up=3 mismatch=4
marker=strixup-rsync-starts-here

size_of() { stat -L -c %s -- "$1" 2>/dev/null || echo 0; }

# What the other node's start-up files print would be taken for rsync's protocol.
# shellcheck disable=SC2317,SC2329 # rsync calls it
ssh_from_marker() {
  set -o pipefail
  ssh -F "$ssh_config" -o BatchMode=yes "$@" | {
    while IFS= read -r line && [[ $line != *"$marker" ]]; do :; done
    cat
  }
}

copy() {
  export ssh_config marker
  export -f ssh_from_marker
  # Without --norc, a bash whose input is a socket reads this node's ~/.bashrc.
  rsync --copy-links --append-verify --protect-args --timeout=60 --blocking-io \
    --rsh="bash --norc -c 'ssh_from_marker \"\$@\"' ssh" --rsync-path="echo $marker; rsync" \
    -- "$1" "$2"
}

# Checks standard input. The hub names large files by SHA-256 and small ones by their Git id. A
# folder's have neither.
matches() {
  local size=$1 digest=$2
  case ${#digest} in
    64) [[ $(sha256sum) == "$digest "* ]] ;;
    40) [[ $( (printf 'blob %d\0' "$size" && cat) | sha1sum) == "$digest "* ]] ;;
    *) cat >/dev/null ;;
  esac
}

# The file is summed while it arrives, since a fast line would otherwise wait for the processor.
download() {
  local size=$1 digest=$2
  printf '%s' "$token" | python3 -Ic "$downloader" "$@" | matches "$size" "$digest"
  case ${PIPESTATUS[1]}/${PIPESTATUS[2]} in
    0/0) return 0 ;;
    0/*) return "$mismatch" ;;
    "$gave_up"/*) return "$gave_up" ;;
    *) return 1 ;;
  esac
}

take() {
  local size=$1 digest=$2 source=$3 partial=$4 note
  # A download, from when this node was the head of its model, may have left holes.
  for note in "$partial".arrived-*; do [[ ! -e $note ]] || rm -f -- "$partial" "$note"; done
  if [[ ! -e $partial || $digest == - ]] || (($(size_of "$partial") < size)); then
    case $source in
      /*) ln -fL -- "$source" "$partial" 2>/dev/null || cp -fL --reflink=auto -- "$source" "$partial" ;;
      *) copy "$source" "$partial" ;;
    esac || return 1
  fi
  # The disk writes while the processor sums.
  sync --data -- "$partial" &
  (($(size_of "$partial") == size)) || return "$mismatch"
  [[ $digest == - ]] || matches "$size" "$digest" <"$partial" || return "$mismatch"
  wait $!
}

complete() {
  local name=$1 source=$4 partial=$5 fruitless=0 before
  while ((fruitless < attempts)); do
    before=$(size_of "$partial")
    case $source in
      http://* | https://*) download "${@:2}" ;;
      *) take "${@:2}" ;;
    esac
    case $? in
      0) return ;;
      "$gave_up") break ;;
      "$mismatch")
        echo "$name does not match its size or checksum"
        rm -f -- "$partial"
        ;;
    esac
    if (($(size_of "$partial") > before)); then fruitless=0; else sleep $((fruitless++)); fi
  done
  echo "Gave up on $name"
  return 1
}

# A file that was written to after its link was made may hold the user's own edit.
keep_edit() {
  local kept=$repository/edited/$commit/$1
  if ((replace)) && [[ -e $2 && $(stat -Lc %.9Z -- "$2") > $(stat -c %.9Z -- "$2") ]]; then
    mkdir -p -- "${kept%/*}" && ln -LfT -- "$2" "$kept"
  fi
}

bring() {
  local name=$1 size=$2 digest=$3
  local target=$repository/snapshots/$commit/$name partial=$repository/partial/$commit/$name
  local home=$repository/blobs/$digest
  [[ $digest == - ]] && home=$target
  [[ -e $target ]] && ((!replace && $(size_of "$target") == size)) && return
  mkdir -p -- "${target%/*}" "${partial%/*}" "${home%/*}" || return
  if [[ ! -e $home ]] || ((replace || $(size_of "$home") != size)); then
    complete "$@" "$partial" && keep_edit "$name" "$target" || return
    mv -fT -- "$partial" "$home" || return
    rm -f -- "$partial".arrived-*
  fi
  [[ $home == "$target" ]] || ln -sfT -- "$(realpath -sm --relative-to="${target%/*}" "$home")" "$target"
}

failed=0 running=0
while (($# || running)); do
  if (($# && running < parallel)); then
    bring "${@:1:4}" &
    shift 4
    running=$((running + 1))
  else
    wait -n || failed=1
    running=$((running - 1))
  fi
done
((failed)) || rm -rf -- "${repository:?}/partial/$commit"
rmdir -- "$repository/partial" 2>/dev/null
exit "$failed"
