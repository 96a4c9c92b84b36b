#!/usr/bin/env bash
# Usage: with-postgres.sh COMMAND…
# Runs the command beside a throwaway PostgreSQL with pgvector from conda-forge, named in HEDDLE_TEST_POSTGRES_URL.
set -euo pipefail
source "$(dirname "$0")/throwaway-server.sh"

programs=${HEDDLE_POSTGRES_HOME:-/var/tmp/heddle-postgres-$(id -u)}
install_programs "$programs" 'postgresql>=18' 'pgvector>=0.8'

data=$(mktemp -d /tmp/heddle-postgres.XXXXXX)
as=()
if [ "$(id -u)" = 0 ]; then # PostgreSQL refuses to run as root.
  chown nobody "$data"
  as=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi
postgres() { (cd "$data" && "${as[@]}" "$programs/bin/$1" --pgdata "$data/cluster" "${@:2}" >/dev/null); }
trap 'postgres pg_ctl stop --mode immediate || true; rm -rf "$data"' EXIT

port=$(free_ports 1)
postgres initdb --username postgres --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync
# Roles that specs make need their passwords, as on a real server.
printf 'host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n' >"$data/cluster/pg_hba.conf"
postgres pg_ctl start --wait --log "$data/log" \
  --options "-c port=$port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"

HEDDLE_TEST_POSTGRES_URL="postgres://postgres@127.0.0.1:$port/postgres" "$@"
