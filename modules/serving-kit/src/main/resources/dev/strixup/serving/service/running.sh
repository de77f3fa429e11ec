#!/bin/bash
# Prints the state and the config of the supervisor that runs on this node, whichever engine's it is.
for state in "${XDG_RUNTIME_DIR:-/run/user/$UID}"/strixup/*.json; do
  config=.local/share/strixup/$(basename "$state" .json)/service.json
  if [[ -s $state && -s $config ]]; then
    printf '{"state": %s, "config": %s}\n' "$(<"$state")" "$(<"$config")"
    break
  fi
done
