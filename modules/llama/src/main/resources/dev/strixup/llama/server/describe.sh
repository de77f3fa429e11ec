#!/bin/bash
# Runs inside a container. Prints the path of the image's RPC server, if it has one, whether its
# llama-server is linked with ROCm, and then that program's help.
echo "worker: $(command -v ggml-rpc-server || command -v rpc-server)"
if ldd "$(command -v llama-server)" 2>/dev/null | grep -qE 'libggml-hip|libamdhip64'; then
  echo "backend: rocm"
fi
llama-server --help 2>&1
