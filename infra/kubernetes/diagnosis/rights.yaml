apiVersion: v1
kind: ServiceAccount
metadata:
  name: heddle-diagnosis
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: heddle-diagnosis
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [list]
  # The right to patch a Deployment allows any change to it. Omit this rule if no remedy restarts a Deployment.
  - apiGroups: [apps]
    resources: [deployments]
    resourceNames: [heddle-api, heddle-worker]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: heddle-diagnosis
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: heddle-diagnosis }
subjects:
  - { kind: ServiceAccount, name: heddle-diagnosis }
