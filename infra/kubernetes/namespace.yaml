apiVersion: v1
kind: Namespace
metadata:
  name: heddle
  labels:
    pod-security.kubernetes.io/enforce: restricted
