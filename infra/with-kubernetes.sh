#!/usr/bin/env bash
# Usage: with-kubernetes.sh COMMAND…
# Runs the command beside a throwaway kube-apiserver and etcd from conda-forge. They have no controller and no node,
# so objects are stored and nothing runs. HEDDLE_TEST_KUBERNETES_URL, _TOKEN (an admin's) and _CA (a file) name the server.
# Kustomize and Traefik are on its PATH.
set -euo pipefail
source "$(dirname "$0")/throwaway-server.sh"

programs=${HEDDLE_KUBERNETES_HOME:-/var/tmp/heddle-kubernetes-$(id -u)}
install_programs "$programs" kubernetes-server etcd kustomize traefik

data=$(mktemp -d /tmp/heddle-kubernetes.XXXXXX)
token=$(node -p 'crypto.randomUUID()')
echo "$token,admin,admin,system:masters" >"$data/tokens.csv"
node -p 'crypto.generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" })' >"$data/accounts.key"

read -r port client peer <<<"$(free_ports 3)"
"$programs/bin/etcd" --data-dir "$data/etcd" --unsafe-no-fsync --listen-peer-urls "http://127.0.0.1:$peer" \
  --listen-client-urls "http://127.0.0.1:$client" --advertise-client-urls "http://127.0.0.1:$client" \
  --initial-advertise-peer-urls "http://127.0.0.1:$peer" --initial-cluster "default=http://127.0.0.1:$peer" >"$data/log" 2>&1 &
etcd=$!
"$programs/bin/kube-apiserver" --etcd-servers "http://127.0.0.1:$client" --cert-dir "$data" \
  --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --secure-port "$port" --endpoint-reconciler-type none \
  --token-auth-file "$data/tokens.csv" --authorization-mode RBAC --service-cluster-ip-range 10.0.0.0/24 \
  --service-account-issuer https://kubernetes.invalid --service-account-key-file "$data/accounts.key" \
  --service-account-signing-key-file "$data/accounts.key" --watch-cache=false >>"$data/log" 2>&1 &
server=$!
trap '{ kill -KILL $server $etcd && wait $server $etcd; } 2>/dev/null || true; rm -rf "$data"' EXIT

is_ready() { curl --fail --silent --noproxy '*' --output /dev/null --cacert "$data/apiserver.crt" "https://127.0.0.1:$port/readyz"; }
await_server kube-apiserver $server "$data/log" is_ready

PATH=$PATH:$programs/bin HEDDLE_TEST_KUBERNETES_URL="https://127.0.0.1:$port" HEDDLE_TEST_KUBERNETES_TOKEN=$token \
  HEDDLE_TEST_KUBERNETES_CA=$data/apiserver.crt "$@"
