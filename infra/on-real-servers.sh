#!/usr/bin/env bash
# Runs the contract suite and both scenarios on the servers at HEDDLE_TEST_EVENTSTORE_URL and HEDDLE_TEST_POSTGRES_URL.
# Use only servers that you can throw away. The PostgreSQL user must be a superuser.
set -euo pipefail
cd "$(dirname "$0")/.."
: "${HEDDLE_TEST_EVENTSTORE_URL:?}" "${HEDDLE_TEST_POSTGRES_URL:?}"

npm test -- specs/kernel/event-log/contract specs/kernel/read-models

HEDDLE_DATA=$(mktemp -d)
trap 'rm -r "$HEDDLE_DATA"' EXIT
export HEDDLE_DATA HEDDLE_EVENTSTORE_URL=$HEDDLE_TEST_EVENTSTORE_URL HEDDLE_EVENTSTORE_NAMESPACE=${HEDDLE_DATA##*/}
export HEDDLE_POSTGRES_URL=$HEDDLE_TEST_POSTGRES_URL HEDDLE_SPEC_POSTGRES_URL=$HEDDLE_TEST_POSTGRES_URL
heddle() { npm run -s heddle -- --data "$HEDDLE_DATA" "$@"; }
heddle doctor
heddle spec run complex-flows
heddle spec run ingestion
