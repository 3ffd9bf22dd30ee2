# An application whose jars come from classd. "classd run" fetches and checks them, and then becomes java, which needs
# the server no more. The Secret "shop-reader" holds a token that reads "shop".
apiVersion: batch/v1
kind: Job
metadata:
  name: shop
spec:
  template:
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: shop
          image: classd-client
          imagePullPolicy: IfNotPresent
          args: ["http://classd:8083/ns/shop"]
          env:
            - name: CLASSD_TOKEN
              valueFrom:
                secretKeyRef: { name: shop-reader, key: token }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cache, mountPath: /var/cache/classd }
            - { name: tmp, mountPath: /tmp }
      volumes:
        # It outlasts the container, so a restart fetches nothing, and works while the server is away.
        - name: cache
          emptyDir: {}
        - name: tmp
          emptyDir: {}
