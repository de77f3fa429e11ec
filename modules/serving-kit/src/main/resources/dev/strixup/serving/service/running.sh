#!/bin/bash
# Prints the state and the config of the supervisor whose name matches: running.sh PATTERN
for state in "${XDG_RUNTIME_DIR:-/run/user/$UID}"/strixup/$1.json; do
  config=.local/share/strixup/$(basename "$state" .json)/service.json
  if [[ -s $state && -s $config ]]; then
    printf '{"state": %s, "config": %s}\n' "$(<"$state")" "$(<"$config")"
    break
  fi
done
