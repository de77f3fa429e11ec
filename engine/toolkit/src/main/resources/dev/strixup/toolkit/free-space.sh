#!/bin/bash
# Prints the bytes that are free where the given folder is, or would be once made.
set -eu
folder=$(realpath -m -- "$1")
until [[ -e $folder ]]; do folder=$(dirname -- "$folder"); done
df --block-size=1 --output=avail -- "$folder" | tail -n 1
