#!/usr/bin/env bash
# Usage: with-postgres.sh COMMAND…
# Runs the command beside a throwaway PostgreSQL with pgvector from conda-forge, named in HEDDLE_TEST_POSTGRES_URL.
# HEDDLE_TEST_POSTGRES_CONTROL is a shell command that takes pg_ctl's actions, such as stop and start.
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
port=$(free_ports 1)
settings="-c port=$port -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off"
control="cd $data && "$(printf '%q ' "${as[@]}" "$programs/bin/pg_ctl" --silent --pgdata cluster --log log --options "$settings")
trap 'bash -c "$control stop --mode immediate" || true; rm -rf "$data"' EXIT

(cd "$data" && "${as[@]}" "$programs/bin/initdb" --pgdata cluster --username postgres --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync >/dev/null)
# Roles that specs create must log in with a password, as on a real server.
printf 'host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n' >"$data/cluster/pg_hba.conf"
bash -c "$control start" || { tail -n 20 "$data/log" >&2; exit 1; }

HEDDLE_TEST_POSTGRES_URL="postgres://postgres@127.0.0.1:$port/postgres" HEDDLE_TEST_POSTGRES_CONTROL=$control "$@"
