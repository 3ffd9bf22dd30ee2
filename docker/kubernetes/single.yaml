# One server, with its store on a persistent volume. It needs common.yaml, and the Secret "classd".
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: classd
spec:
  # A second would have a store of its own. For several, see replicated.yaml.
  replicas: 1
  serviceName: classd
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
      containers:
        - name: classd
          image: classd
          imagePullPolicy: IfNotPresent
          args: [serve, --config, /etc/classd/classd.json, --watch]
          env:
            - name: CLASSD_ADMIN_TOKEN
              valueFrom:
                secretKeyRef: { name: classd, key: admin-token }
          ports:
            - { name: http, containerPort: 8083 }
          # The port opens only when the server can answer.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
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
  volumeClaimTemplates:
    - metadata:
        name: store
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
