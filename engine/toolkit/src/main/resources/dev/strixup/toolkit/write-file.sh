#!/bin/bash
# Replaces a file with standard input, so that a crash leaves the old content or the new.
set -eu
mode=$2
umask 022
mkdir -p -- "$(dirname -- "$1")"
# A link stays a link: people keep their dotfiles in repositories.
path=$(realpath -m -- "$1")
folder=$(dirname -- "$path")
draft=$(mktemp -- "$folder/.strixup.XXXXXX")
trap 'rm -f -- "$draft"' EXIT
cat >"$draft"
chmod -- "$mode" "$draft"
sync -- "$draft"
mv -fT -- "$draft" "$path"
sync -- "$folder"
