apiVersion: v1
kind: Service
metadata:
  name: heddle
spec:
  selector: { app.kubernetes.io/name: heddle }
  ports:
    - { name: http, port: 80, targetPort: http }
