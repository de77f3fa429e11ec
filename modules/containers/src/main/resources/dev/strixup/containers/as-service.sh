#!/bin/bash
# Runs a script under the user's service manager, whose groups and limits may differ from a login's,
# and waits for it: as-service.sh SCRIPT ARGUMENTS...
set -eu
# The words travel as input, because systemd would expand $ and % in arguments.
# shellcheck disable=SC2016 # systemd turns each $$ into the $ that the inner shell expands
printf '%s\0' bash -c "$1" container.sh "${@:2}" |
  systemd-run --user --quiet --pipe --wait --collect --property=LimitMEMLOCK=infinity \
    /bin/bash -c 'mapfile -d "" words; exec "$${words[@]}"'
