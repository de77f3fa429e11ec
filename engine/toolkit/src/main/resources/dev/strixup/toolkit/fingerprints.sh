#!/bin/bash
# Prints "MODE PATH", and then "SHA256  PATH", for those of the given files that can be read.
stat -L -c '%a %n' -- "$@"
sha256sum -- "$@"
