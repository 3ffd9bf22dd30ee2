# Replicas on an S3 bucket. They need common.yaml, the Secret "classd", and the Secret "classd-bucket" with
# CLASSD_STORE and the AWS_* variables.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: classd
spec:
  replicas: 2
  strategy:
    rollingUpdate: { maxUnavailable: 0 }
  selector:
    matchLabels:
      app.kubernetes.io/name: classd
  template:
    metadata:
      labels:
        app.kubernetes.io/name: classd
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: classd
      containers:
        - name: classd
          image: classd
          imagePullPolicy: IfNotPresent
          args: [serve, --config, /etc/classd/classd.json, --watch]
          env:
            - name: CLASSD_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: { name: classd, key: admin-token }
            # By name, so that no pod starts without it and keeps a store of its own.
            - name: CLASSD_STORE
              valueFrom:
                secretKeyRef: { name: classd-bucket, key: CLASSD_STORE }
          envFrom:
            - secretRef: { name: classd-bucket }
          ports:
            - { name: http, containerPort: 8083 }
          # The port opens only when the replica holds every current snapshot. This allows half an hour.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 900
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          # SIGTERM closes the port, and a JVM takes a refused connection for a missing class. So the Service
          # first gets time to stop sending here.
          lifecycle:
            preStop:
              exec: { command: [sleep, "10"] }
          resources:
            requests: { cpu: 100m, memory: 384Mi }
            limits: { memory: 2Gi } # docs/limits.md adds up what a server can need.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/classd, readOnly: true }
            - { name: store, mountPath: /var/lib/classd }
      volumes:
        - name: config
          configMap: { name: classd }
        # Only a copy of what the bucket holds.
        - name: store
          emptyDir: {}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: classd
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: classd
