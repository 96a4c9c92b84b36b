# The services that one-node.yaml and three-nodes.yaml extend.
services:
  heddle:
    build:
      context: ../..
      dockerfile: infra/Dockerfile
    environment:
      HEDDLE_POSTGRES_URL: postgres://heddle:${POSTGRES_PASSWORD:?Set it in infra/compose/.env, in letters and digits}@postgres/heddle
      HEDDLE_STORES: '{"documents": {"kind": "folder", "path": "/documents"}}'
    volumes:
      - models:/models
      - ${DOCUMENTS:?Set it in infra/compose/.env, to the folder whose subfolders can be attached}:/documents:ro
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # Running steps get 20 seconds. The rest is for recording them and closing the databases.
    stop_grace_period: 45s
    restart: unless-stopped

  eventstore:
    image: eventstore/eventstore:24.10
    environment:
      EVENTSTORE_RUN_PROJECTIONS: None
    healthcheck:
      test: curl --fail --silent http://127.0.0.1:2113/health/live
      interval: 5s
      start_period: 2m
    restart: unless-stopped

  postgres:
    image: pgvector/pgvector:pg18
    environment:
      POSTGRES_USER: heddle
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql
    shm_size: 256mb
    healthcheck:
      # This checks over TCP, because the temporary server that initialises the database does not listen there.
      test: pg_isready --host 127.0.0.1 --username heddle
      interval: 5s
      start_period: 1m
    restart: unless-stopped
