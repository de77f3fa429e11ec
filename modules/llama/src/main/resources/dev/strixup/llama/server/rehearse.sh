#!/bin/bash
# Runs inside a container: rehearse.sh 'ARCHITECTURE...' ARGUMENT...
# Gives llama-server a model that holds nothing but the name of its architecture. How far it gets
# before it gives up shows whether it takes the arguments, and knows that name.
read -ra architectures <<<"$1"
model=$(mktemp -d)/model.gguf

# Prints a number below 256 in so many bytes, the lowest first.
number() {
  printf '%b' "\\x$(printf %02x "$1")"
  head -c $(($2 - 1)) /dev/zero
}

text() {
  number ${#1} 8
  printf %s "$1"
}

# Version 3, no tensors, and one key, whose value is a string.
empty_model() {
  printf GGUF
  number 3 4
  number 0 8
  number 1 8
  text general.architecture
  number 8 4
  text "$1"
  head -c 64 /dev/zero
}

for architecture in "${architectures[@]}"; do
  empty_model "$architecture" >"$model"
  log=$(llama-server --model "$model" "${@:2}" 2>&1)
  if why=$(grep -m1 -E 'error: invalid argument|error while handling argument' <<<"$log"); then
    echo "rehearsal: refused arguments: $why"
  elif why=$(grep -m1 -o 'unknown model architecture.*' <<<"$log"); then
    echo "rehearsal: refused architecture: $why"
  elif grep -q 'key not found in model' <<<"$log"; then
    continue
  else
    echo "$log"
  fi
  exit 0
done
echo "rehearsal: passed"
