#!/bin/bash
# Stands in for dnf, apt-get, dpkg and sleep. It fails once with the text of NAME.refusal, if there.
name=${0##*/}
echo "$name $*" >>calls
if [[ -e $name.refusal ]]; then
  cat "$name.refusal" >&2
  rm "$name.refusal"
  exit 1
fi
