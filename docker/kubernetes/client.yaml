# An application whose jars come from classd. The init container fetches and checks them; the application then runs
# on a plain class path, and needs the server no more. The Secret "shop-reader" holds a token that reads "shop".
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
      initContainers:
        - name: fetch
          image: classd-client
          imagePullPolicy: IfNotPresent
          args: [--argfile, /var/cache/classd/shop.args, "http://classd:8083/ns/shop"]
          env:
            - name: CLASSD_TOKEN
              valueFrom:
                secretKeyRef: { name: shop-reader, key: token }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: jars, mountPath: /var/cache/classd }
            - { name: tmp, mountPath: /tmp }
      containers:
        # Any image with Java 9 or later will do, if its user may read the volume. With the same JVM as above, it
        # also uses the class-data archive.
        - name: shop
          image: classd-client
          imagePullPolicy: IfNotPresent
          command: [java, "@/var/cache/classd/shop.args"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: jars, mountPath: /var/cache/classd, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: jars
          emptyDir: {}
        - name: tmp
          emptyDir: {}
