# Three EventStoreDB nodes with TLS, PostgreSQL, one API host and two workers. See docs/deployment.md.
name: heddle-cluster

x-host: &host
  extends: { file: parts.yaml, service: heddle }
  volumes: ["authority:/certificates/authority:ro"]
  depends_on:
    eventstore-1: { condition: service_healthy }
    eventstore-2: { condition: service_healthy }
    eventstore-3: { condition: service_healthy }
    postgres: { condition: service_healthy }

x-host-environment: &host-environment
  HEDDLE_EVENTSTORE_URL: esdb://admin:${EVENTSTORE_PASSWORD:?Set it in infra/compose/.env, in letters and digits}@eventstore-1:2113,eventstore-2:2113,eventstore-3:2113?tlsCAFile=/certificates/authority/ca.crt

x-node: &node
  extends: { file: parts.yaml, service: eventstore }
  healthcheck:
    test: curl --fail --silent --cacert /certificates/authority/ca.crt https://127.0.0.1:2113/health/live
  depends_on:
    certificates: { condition: service_completed_successfully }

x-node-environment: &node-environment
  EVENTSTORE_CLUSTER_SIZE: 3
  EVENTSTORE_DISCOVER_VIA_DNS: "false"
  EVENTSTORE_TRUSTED_ROOT_CERTIFICATES_PATH: /certificates/authority
  EVENTSTORE_CERTIFICATE_FILE: /certificates/node/node.crt
  EVENTSTORE_CERTIFICATE_PRIVATE_KEY_FILE: /certificates/node/node.key
  # These apply only when the database is first created.
  EVENTSTORE_DEFAULT_ADMIN_PASSWORD: ${EVENTSTORE_PASSWORD}
  EVENTSTORE_DEFAULT_OPS_PASSWORD: ${EVENTSTORE_PASSWORD}

services:
  api:
    <<: *host
    environment:
      <<: *host-environment
      HEDDLE_ROLE: api
    ports: ["127.0.0.1:7337:7337"]

  worker:
    <<: *host
    environment:
      <<: *host-environment
      HEDDLE_ROLE: worker
    deploy: { replicas: 2 }

  postgres:
    extends: { file: parts.yaml, service: postgres }

  certificates:
    # This image has bash and openssl, and is pulled anyway.
    image: pgvector/pgvector:pg18
    entrypoint: [bash, /make-certificates.sh, /certificates, "1000"]
    command: [eventstore-1=172.30.117.11, eventstore-2=172.30.117.12, eventstore-3=172.30.117.13]
    network_mode: none
    volumes:
      - ./make-certificates.sh:/make-certificates.sh:ro
      - authority:/certificates/authority
      - certificate-1:/certificates/eventstore-1
      - certificate-2:/certificates/eventstore-2
      - certificate-3:/certificates/eventstore-3

  eventstore-1:
    <<: *node
    environment:
      <<: *node-environment
      EVENTSTORE_REPLICATION_IP: 172.30.117.11
      EVENTSTORE_GOSSIP_SEED: 172.30.117.12:2113,172.30.117.13:2113
      EVENTSTORE_ADVERTISE_HOST_TO_CLIENT_AS: eventstore-1
    networks:
      default: { ipv4_address: 172.30.117.11 }
    volumes:
      - eventstore-1:/var/lib/eventstore
      - authority:/certificates/authority:ro
      - certificate-1:/certificates/node:ro

  eventstore-2:
    <<: *node
    environment:
      <<: *node-environment
      EVENTSTORE_REPLICATION_IP: 172.30.117.12
      EVENTSTORE_GOSSIP_SEED: 172.30.117.11:2113,172.30.117.13:2113
      EVENTSTORE_ADVERTISE_HOST_TO_CLIENT_AS: eventstore-2
    networks:
      default: { ipv4_address: 172.30.117.12 }
    volumes:
      - eventstore-2:/var/lib/eventstore
      - authority:/certificates/authority:ro
      - certificate-2:/certificates/node:ro

  eventstore-3:
    <<: *node
    environment:
      <<: *node-environment
      EVENTSTORE_REPLICATION_IP: 172.30.117.13
      EVENTSTORE_GOSSIP_SEED: 172.30.117.11:2113,172.30.117.12:2113
      EVENTSTORE_ADVERTISE_HOST_TO_CLIENT_AS: eventstore-3
    networks:
      default: { ipv4_address: 172.30.117.13 }
    volumes:
      - eventstore-3:/var/lib/eventstore
      - authority:/certificates/authority:ro
      - certificate-3:/certificates/node:ro

networks:
  default:
    ipam:
      # Other containers get addresses from the upper half, and so never take a node's address.
      config: [{ subnet: 172.30.117.0/24, ip_range: 172.30.117.128/25 }]

volumes:
  authority:
  certificate-1:
  certificate-2:
  certificate-3:
  eventstore-1:
  eventstore-2:
  eventstore-3:
  postgres:
  models:
