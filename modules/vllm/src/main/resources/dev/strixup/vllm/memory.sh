#!/bin/bash
# Prints the node's RAM, then the most that one AMD GPU can address, in bytes.
set -eu
shopt -s nullglob
read -r _ kibibytes _ </proc/meminfo
echo $((kibibytes * 1024))
most=0
for file in /sys/bus/pci/devices/*/mem_info_{gtt,vram}_total; do
  bytes=$(<"$file")
  if ((bytes > most)); then most=$bytes; fi
done
echo "$most"
