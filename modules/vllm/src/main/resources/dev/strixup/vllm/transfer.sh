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

size_of() { stat -L -c %s -- "$1" 2>/dev/null || echo 0; }

fetch() {
  local source=$1 partial=$2
  if [[ $source == http://* || $source == https://* ]]; then
    # curl keeps the token from the storage hosts that the hub redirects to.
    printf '%s' "${token:+Authorization: Bearer $token}" |
      curl --disable --fail --silent --show-error --location --globoff --header @- \
        --connect-timeout 30 --speed-limit 1 --speed-time 30 --continue-at - --output "$partial" \
        --url "$source"
  elif [[ $source == /* ]]; then
    ln -fL -- "$source" "$partial" 2>/dev/null || cp -fL --reflink=auto -- "$source" "$partial"
  else
    rsync --copy-links --append-verify --protect-args --timeout=60 \
      --rsh="ssh -F '$ssh_config' -o BatchMode=yes" -- "$source" "$partial"
  fi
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
    if [[ -e $partial && $digest != - ]] && ((before >= size)) || fetch "$source" "$partial"; then
      verified "$partial" "$size" "$digest" && return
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
    complete "$@" "$partial" && sync -- "$partial" && mv -fT -- "$partial" "$home" || return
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
