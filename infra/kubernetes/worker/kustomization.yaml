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
          # A host sizes its pools of parsers and models by its cores, so the CPU limit also bounds its memory.
          requests: { cpu: 2, memory: 3Gi }
          limits: { cpu: 2, memory: 6Gi }
