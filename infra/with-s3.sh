#!/usr/bin/env bash
# Usage: with-s3.sh COMMAND…
# Runs the command beside a throwaway SeaweedFS from conda-forge, named with its keys in HEDDLE_TEST_S3_URL.
set -euo pipefail
source "$(dirname "$0")/throwaway-server.sh"

programs=${HEDDLE_SEAWEEDFS_HOME:-/var/tmp/heddle-seaweedfs-$(id -u)}
install_programs "$programs" 'seaweedfs>=4.18'

data=$(mktemp -d /tmp/heddle-s3.XXXXXX)
key=heddle secret=$(node -p 'crypto.randomUUID()')
cat >"$data/s3.json" <<JSON
{"identities": [{"name": "$key", "credentials": [{"accessKey": "$key", "secretKey": "$secret"}], "actions": ["Admin"]}]}
JSON

read -r -a ports <<<"$(free_ports 8)"
(cd "$data" && exec "$programs/bin/weed" server -dir="$data" -ip=127.0.0.1 -ip.bind=127.0.0.1 \
  -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=64 -volume.max=1000 -volume.minFreeSpace=0 \
  -master.port="${ports[0]}" -master.port.grpc="${ports[1]}" -volume.port="${ports[2]}" -volume.port.grpc="${ports[3]}" \
  -filer.port="${ports[4]}" -filer.port.grpc="${ports[5]}" -filer.localSocket="$data/filer.sock" \
  -s3 -s3.port="${ports[6]}" -s3.port.grpc="${ports[7]}" -s3.localSocket="$data/s3.sock" \
  -s3.port.iceberg=0 -s3.config="$data/s3.json") >"$data/log" 2>&1 &
server=$!
stop() {
  { kill -KILL $server && wait $server; } 2>/dev/null || true
  rm -rf "$data"
  for port in "${ports[@]}"; do rm -f /tmp/seaweedfs-*-grpc-"$port".sock; done # No flag moves these.
}
trap stop EXIT

listens() { (: <"/dev/tcp/127.0.0.1/${ports[6]}"); }
await_server SeaweedFS $server "$data/log" listens

HEDDLE_TEST_S3_URL="http://$key:$secret@127.0.0.1:${ports[6]}" "$@"
