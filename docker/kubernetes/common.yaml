# What single.yaml and replicated.yaml share. Apply this and one of them.
apiVersion: v1
kind: Service
metadata:
  name: classd
spec:
  selector:
    app.kubernetes.io/name: classd
  ports:
    - { name: http, port: 8083, targetPort: http }
---
# As it stands, only the admin token reads. Add the entries that "classd token" prints, or "anonymous_read".
apiVersion: v1
kind: ConfigMap
metadata:
  name: classd
data:
  classd.json: |
    { "tokens": [] }
