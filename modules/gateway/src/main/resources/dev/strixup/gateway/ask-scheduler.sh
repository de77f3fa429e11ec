#!/bin/bash
# Gives the scheduler an order, and prints its state: ask-scheduler.sh VERB[/HOLDER[/SERVERS]]
# If it is being restarted, the connection is cut and the order is given again.
socket=${XDG_RUNTIME_DIR:-/run/user/$UID}/strixup-scheduler/questions.sock
for _ in 1 2 3; do
  [[ -S $socket ]] || break
  curl --disable --silent --show-error --globoff --fail --noproxy '*' --max-time 20 \
    --unix-socket "$socket" "http://localhost/$1" && exit
done
exit 1
