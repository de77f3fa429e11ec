#!/bin/bash
# serve.sh JAVA CLASS_PATH RELAY_CLASS PORT UI_PORT SERVER...: becomes the server, with the relay
# beside it. Neither outlives the other: the server holds the pipe that is the relay's input.
exec 3> >(
  "$1" -Xint -XX:+UseSerialGC -Xms2m -Xmn1m -Xmx32m -Xss256k -XX:-UsePerfData -cp "$2" "$3" "$4" "$5" ||
    kill $$
)
exec "${@:6}" --port "$4" --ui-port "$5"
