#!/bin/bash
# guard.sh TABLE RULES: loads the rules again as soon as anything deletes or changes their table.
#
# A table with the owner flag would survive a flush. But a ruleset that the user has saved with
# `nft list ruleset` would include it, and then fail to load as a whole.
set -u
table=$1 rules=$2 loaded=
exec 3< <(nft monitor | grep --line-buffered -F " inet $table")

while :; do
  if [[ -z $loaded || $(nft list table inet "$table" 2>/dev/null) != "$loaded" ]]; then
    nft -f "$rules" || exit
    loaded=$(nft list table inet "$table")
  fi
  # The time limit covers an event that the monitor has missed. If it has ended, systemd restarts us.
  read -r -t 10 -u 3 _ || (($? > 128)) || exit
done
