#!/bin/bash
# Hands the rest of standard input to a shell of root's. The controller sends this text, then
# "elevate", or "elevate password" and a line with the password.

elevate() {
  local password
  export LC_ALL=C
  if (($#)); then
    # Both calls of sudo have this shell as their parent, which is what sudo keys its time stamp on
    # when there is no terminal. So the password is never left for a command to read.
    IFS= read -r password
    printf '%s\n' "$password" | sudo -S -p '' -v || exit
  fi
  sudo -n -- bash --noprofile --norc -s
  exit
}
