#!/bin/bash
# Prints the state of a user's service manager, and its live groups and limit: user-manager.sh UID
set -eu
unit=$(systemctl show --property=ActiveState,MainPID,LimitMEMLOCK "user@$1.service")
echo "$unit"
[[ $unit =~ MainPID=([1-9][0-9]*) ]] || exit 0
process=/proc/${BASH_REMATCH[1]}
while read -r name values; do
  if [[ $name == Groups: ]]; then echo "Groups=$values"; fi
done <"$process/status"
while read -r _ kind _ _ hard _; do
  if [[ $kind == locked ]]; then echo "LiveMemlock=$hard"; fi
done <"$process/limits"
