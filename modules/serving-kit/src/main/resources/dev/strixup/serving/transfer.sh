#!/bin/bash
# Brings files into a snapshot of the Hugging Face cache:
#   transfer.sh REPOSITORY COMMIT SSH_CONFIG [NAME SIZE DIGEST SOURCE]...
# A source is a URL, a path, or HOST:PATH. Standard input may hold a token for the URLs. A file
# shows in the snapshot only once it is whole and verified; until then it is resumed after any cut.
set -u
repository=$1 commit=$2 ssh_config=$3
shift 3
IFS= read -r token
parallel=4
patience=${STRIXUP_TRANSFER_ATTEMPTS:-5}
# The hub may refuse to send more than this at once, but sends any file in pieces.
largest_request=50000000000 piece=$((1 << 30))
marker=strixup-rsync-starts-here

size_of() { stat -L -c %s -- "$1" 2>/dev/null || echo 0; }

# curl keeps the token from the storage hosts that the hub redirects to.
request() {
  printf '%s' "${token:+Authorization: Bearer $token}" |
    curl --disable --fail --silent --show-error --location --globoff --header @- \
      --connect-timeout 30 --speed-limit 1 --speed-time 30 "$@"
}

download() {
  local url=$1 partial=$2 size=$3 start end status
  while ((size > largest_request)); do
    start=$(size_of "$partial")
    ((start < size)) || return 0
    end=$((start + piece < size ? start + piece : size))
    request --range "$start-$((end - 1))" --max-filesize "$piece" --url "$url" >>"$partial"
    status=$?
    # The answer is too long, so this server knows no ranges.
    ((status == 63)) && break
    ((status == 0 && $(size_of "$partial") > start)) || return
  done
  request --continue-at - --output "$partial" --url "$url"
}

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

fetch() {
  local source=$1 partial=$2 size=$3
  case $source in
    http://* | https://*) download "$source" "$partial" "$size" ;;
    /*) ln -fL -- "$source" "$partial" 2>/dev/null || cp -fL --reflink=auto -- "$source" "$partial" ;;
    *) copy "$source" "$partial" ;;
  esac
}

# The hub names large files by SHA-256 and small ones by their Git id. A folder's have neither.
verified() {
  local file=$1 size=$2 digest=$3
  (($(size_of "$file") == size)) || return 1
  case ${#digest} in
    64) [[ $(sha256sum <"$file") == "$digest "* ]] ;;
    40) [[ $(printf 'blob %d\0' "$size" | cat - "$file" | sha1sum) == "$digest "* ]] ;;
  esac
}

complete() {
  local name=$1 size=$2 digest=$3 source=$4 partial=$5 fruitless=0 before
  while ((fruitless < patience)); do
    before=$(size_of "$partial")
    if [[ -e $partial && $digest != - ]] && ((before >= size)) ||
      fetch "$source" "$partial" "$size"; then
      # The disk writes while the processor sums.
      sync --data -- "$partial" &
      if verified "$partial" "$size" "$digest"; then
        wait $!
        return
      fi
      echo "$name does not match its size or checksum"
      rm -f -- "$partial"
    fi
    if (($(size_of "$partial") > before)); then fruitless=0; else sleep $((fruitless++)); fi
  done
  echo "Gave up on $name"
  return 1
}

bring() {
  local name=$1 size=$2 digest=$3
  local target=$repository/snapshots/$commit/$name partial=$repository/partial/$commit/$name
  local home=$repository/blobs/$digest
  [[ $digest == - ]] && home=$target
  [[ -e $target ]] && (($(size_of "$target") == size)) && return
  mkdir -p -- "${target%/*}" "${partial%/*}" "${home%/*}" || return
  if [[ ! -e $home ]] || (($(size_of "$home") != size)); then
    complete "$@" "$partial" && mv -fT -- "$partial" "$home" || return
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
