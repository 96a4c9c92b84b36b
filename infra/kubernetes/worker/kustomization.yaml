apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../host]
nameSuffix: -worker
labels:
  - pairs: { app.kubernetes.io/component: worker }
    includeSelectors: true
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          # A host starts parsers and models by the cores that it sees, so the limit on CPU bounds its memory too.
          requests: { cpu: 2, memory: 3Gi }
          limits: { cpu: 2, memory: 6Gi }
