# API hosts and workers, which use your own EventStoreDB and PostgreSQL. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: heddle
resources: [namespace.yaml, models.yaml, api, worker]

images:
  - name: heddle
    newName: registry.example/heddle
    newTag: 0.1.0

# A change here restarts the hosts in turn. The servers' URLs hold passwords, and belong in the Secret "heddle".
configMapGenerator:
  - name: heddle
    literals:
      - HEDDLE_PUBLIC_URL=https://heddle.example
