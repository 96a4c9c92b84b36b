#!/usr/bin/env bash
# Checks the workflows, the Compose files, the manifests' assembly and the deployment scripts. It needs no Docker engine.
set -euo pipefail
source "$(dirname "$0")/throwaway-server.sh"
cd "$(dirname "$0")/.."

programs=${HEDDLE_CHECKERS_HOME:-/var/tmp/heddle-checkers-$(id -u)}
install_programs "$programs" actionlint docker-compose kustomize shellcheck
PATH=$programs/bin:$PATH

actionlint .github/workflows/*.yml
shellcheck infra/compose/*.sh infra/on-real-servers.sh
for file in one-node three-nodes; do
  DOCUMENTS=/srv POSTGRES_PASSWORD=x EVENTSTORE_PASSWORD=x docker-compose --file infra/compose/$file.yaml config --quiet
done
kustomize build infra/kubernetes >/dev/null
