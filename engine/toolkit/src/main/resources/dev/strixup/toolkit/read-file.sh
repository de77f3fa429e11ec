#!/bin/bash
# Prints a file's mode on one line, then its content. Exit code 44: there is no such file.
set -eu
[[ -e $1 ]] || exit 44
stat -L -c %a -- "$1"
exec cat -- "$1"
