apiVersion: apps/v1
kind: Deployment
metadata:
  name: heddle
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: heddle }
  template:
    metadata:
      labels: { app.kubernetes.io/name: heddle }
    spec:
      # Running steps get 20 seconds. The rest is for the preStop pause, recording them and closing the databases.
      terminationGracePeriodSeconds: 45
      # A Service named heddle would set HEDDLE_PORT to its own address.
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: heddle
          image: heddle
          ports:
            - { name: http, containerPort: 7337 }
          env:
            - name: HEDDLE_ROLE
              valueFrom:
                fieldRef: { fieldPath: "metadata.labels['app.kubernetes.io/component']" }
            # These are listed individually, so that a pod cannot start without them.
            - name: HEDDLE_EVENTSTORE_URL
              valueFrom:
                secretKeyRef: { name: heddle, key: HEDDLE_EVENTSTORE_URL }
            - name: HEDDLE_POSTGRES_URL
              valueFrom:
                secretKeyRef: { name: heddle, key: HEDDLE_POSTGRES_URL }
          envFrom:
            - configMapRef: { name: heddle }
          # The liveness probe checks no database, so a database outage does not restart the pods.
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: models, mountPath: /models }
            - { name: secrets, mountPath: /secrets, readOnly: true }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        - { name: models, persistentVolumeClaim: { claimName: heddle-models } }
        - { name: secrets, secret: { secretName: heddle, defaultMode: 0440 } }
