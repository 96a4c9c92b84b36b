# One host, one EventStoreDB node and PostgreSQL. See docs/deployment.md.
name: heddle

services:
  heddle:
    extends: { file: parts.yaml, service: heddle }
    environment:
      HEDDLE_EVENTSTORE_URL: esdb://eventstore:2113?tls=false
    ports: ["127.0.0.1:7337:7337"]
    depends_on:
      eventstore: { condition: service_healthy }
      postgres: { condition: service_healthy }

  # It has neither TLS nor passwords, so its port must stay unpublished.
  eventstore:
    extends: { file: parts.yaml, service: eventstore }
    environment:
      EVENTSTORE_CLUSTER_SIZE: 1
      EVENTSTORE_INSECURE: "true"
    volumes: ["eventstore:/var/lib/eventstore"]

  postgres:
    extends: { file: parts.yaml, service: postgres }

volumes:
  eventstore:
  postgres:
  models:
