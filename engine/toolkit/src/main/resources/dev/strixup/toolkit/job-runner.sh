#!/bin/bash
# Runs the command of the job in the given folder, and records how it ended.
set -u
folder=$1
mapfile -d '' command <"$folder/command"
# The input may be a secret, so it leaves the disk as soon as it is open.
exec <"$folder/input"
rm -f "$folder/input"
cd || exit
"${command[@]}" >"$folder/log" 2>&1
echo $? >"$folder/exit"
