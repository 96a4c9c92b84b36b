# Lets the workers see this namespace's pods, and restart Heddle's own Deployments. See docs/self-diagnosis.md.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [rights.yaml]
patches:
  - target: { kind: Deployment, name: heddle-worker }
    patch: |
      - { op: add, path: /spec/template/spec/serviceAccountName, value: heddle-diagnosis }
      - { op: replace, path: /spec/template/spec/automountServiceAccountToken, value: true }
