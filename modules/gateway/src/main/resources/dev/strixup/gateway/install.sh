#!/bin/bash
# Puts the drafted settings into effect, if nginx accepts them: install.sh NGINX FOLDER UNIT
# FOLDER/reload-due exists for as long as the running nginx may have other settings than the files.
set -eu
nginx=$1 folder=$PWD/$2 unit=$3
trial=$(mktemp -d -p "${XDG_RUNTIME_DIR:-/run/user/$UID}")
trap 'rm -rf "$trial" "$folder/draft"' EXIT

mkdir "$trial/$unit"
(cd "$trial" && "$nginx" -t -q -e stderr -p "$trial/$unit" -c "$folder/draft/nginx.conf" </dev/null)

for file in nginx.conf tls.pem; do
  [[ -e $folder/$file && $(<"$folder/draft/$file") == "$(<"$folder/$file")" ]] ||
    touch "$folder/reload-due"
done
mv -f "$folder"/draft/* "$folder/"
sync --data "$folder"
[[ -e $folder/reload-due ]] || exit 0

master=$(systemctl --user show --property=MainPID --value "$unit.service")
if ((master)); then
  workers() { grep -lsP "^PPid:\t$master\$" /proc/[0-9]*/status || :; }
  old=$(workers)
  systemctl --user reload "$unit.service"
  # nginx starts a new worker only if it has accepted the settings. The old one finishes its streams.
  until workers | grep -qvxFf <(echo "$old"); do
    if ((SECONDS > 15)); then
      journalctl --no-pager --quiet --output=cat --lines=3 --identifier="$unit" >&2
      exit 1
    fi
    sleep 0.1
  done
fi
rm "$folder/reload-due"
