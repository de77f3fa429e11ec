#!/bin/bash
# isolate.sh COMMAND...: runs the command in a new network namespace, whose loopback starts out down.
PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"
