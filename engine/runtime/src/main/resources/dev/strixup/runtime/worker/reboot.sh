#!/bin/bash
# Reboots only if the boot id is still the given one, so that asking twice does no harm.
set -u
stopping() { [[ $(systemctl is-system-running 2>&1) == stopping ]]; }

[[ $(</proc/sys/kernel/random/boot_id) == "$1" ]] || exit 0
stopping || systemctl reboot || stopping
