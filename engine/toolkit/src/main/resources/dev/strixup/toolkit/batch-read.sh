#!/bin/bash
# Reads files and runs commands in one go: batch-read.sh COUNT PATTERN... [COUNT WORD...]...
# A file is printed as PATH US TEXT GS; a link to a folder has the folder's name as its text.
# RS ends the files. After each command come RS CODE RS, and RS on standard error.
shopt -s nullglob
IFS=
for pattern in "${@:2:$1}"; do
  for path in $pattern; do
    text=
    if [[ -d $path ]]; then
      if [[ -L $path ]] && cd -P -- "$path"; then
        text=${PWD##*/}
        cd -- "$OLDPWD" || exit
      fi
    elif [[ -r $path ]]; then
      read -r -d '' text <"$path"
    else
      continue
    fi
    printf '%s\037%s\035' "$path" "${text//[$'\035\036\037']/}"
  done
done 2>/dev/null
printf '\036'
shift $(($1 + 1))

while (($#)); do
  "${@:2:$1}" </dev/null
  printf '\036%d\036' $?
  printf '\036' >&2
  shift $(($1 + 1))
done
