# The first host that needs a model fetches it, under a lock. The others only read.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: heddle-models
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 3Gi }
