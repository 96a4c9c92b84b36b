apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../host, service.yaml]
nameSuffix: -api
labels:
  - pairs: { app.kubernetes.io/component: api }
    includeSelectors: true
patches:
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/resources
        value:
          requests: { cpu: 500m, memory: 1Gi }
          limits: { memory: 2Gi }
      # Proxies take a moment to learn that a pod is stopping, so it keeps serving until then.
      - op: add
        path: /spec/template/spec/containers/0/lifecycle
        value: { preStop: { sleep: { seconds: 5 } } }
