#!/usr/bin/env bash
# Usage: with-llama.sh COMMAND…
# Runs the command beside a throwaway llama.cpp server from conda-forge, named in HEDDLE_TEST_LLAMA_URL.
set -euo pipefail
source "$(dirname "$0")/throwaway-server.sh"

programs=${HEDDLE_LLAMA_HOME:-/var/tmp/heddle-llama-$(id -u)}
install_programs "$programs" 'llama.cpp=*=cpu*'
model=$programs/smollm2-135m-instruct.gguf
[ -e "$model" ] || node "$(dirname "$0")/small-gguf.mjs" "$model"

log=$(mktemp /tmp/heddle-llama.XXXXXX)
port=$(free_ports 1)
# Use one thread. Several threads wait for each other, which is very slow while specs keep the cores busy.
"$programs/bin/llama-server" --model "$model" --alias smollm2 --host 127.0.0.1 --port "$port" --offline \
  --threads 1 --parallel 1 --ctx-size 4096 --temp 0 --n-predict 32 --embeddings --pooling mean >"$log" 2>&1 &
server=$!
trap '{ kill -KILL $server && wait $server; } 2>/dev/null || true; rm -f "$log"' EXIT

is_ready() { node -e 'fetch(process.argv[1]).then(({ ok }) => process.exit(ok ? 0 : 1))' "http://127.0.0.1:$port/health"; }
await_server llama.cpp $server "$log" is_ready

HEDDLE_TEST_LLAMA_URL="http://127.0.0.1:$port/v1" "$@"
