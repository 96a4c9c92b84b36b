name: Real servers

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  specs:
    name: Contract and scenarios
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    services:
      eventstore:
        image: eventstore/eventstore:24.10
        env:
          EVENTSTORE_CLUSTER_SIZE: 1
          EVENTSTORE_INSECURE: true
          EVENTSTORE_RUN_PROJECTIONS: None
        ports: ["2113:2113"]
        options: --health-cmd "curl --fail --silent http://127.0.0.1:2113/health/live" --health-interval 3s --health-retries 40
      postgres:
        image: pgvector/pgvector:pg18
        env:
          POSTGRES_PASSWORD: throwaway
        ports: ["5432:5432"]
        options: --health-cmd "pg_isready --host 127.0.0.1" --health-interval 3s --health-retries 40
    env:
      HEDDLE_TEST_EVENTSTORE_URL: esdb://127.0.0.1:2113?tls=false
      HEDDLE_TEST_POSTGRES_URL: postgres://postgres:throwaway@127.0.0.1:5432/postgres
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - uses: actions/cache@v4
        with:
          path: ~/.cache/heddle/models
          key: models-${{ hashFiles('adapters/documents/models/catalogue.ts') }}
      - run: npm ci --ignore-scripts
      - run: npm run -s heddle -- models fetch
      - run: bash infra/on-real-servers.sh

  compose:
    name: Image and Compose
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - { file: one-node, host: heddle }
          - { file: three-nodes, host: api }
    env:
      COMPOSE_FILE: infra/compose/${{ matrix.file }}.yaml
      HOST: ${{ matrix.host }}
      DOCUMENTS: ${{ github.workspace }}/packs/generic
      POSTGRES_PASSWORD: throwaway
      EVENTSTORE_PASSWORD: throwaway
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: docker compose up --build --wait
      - run: docker compose exec -T "$HOST" heddle doctor
      - if: failure()
        run: docker compose logs
