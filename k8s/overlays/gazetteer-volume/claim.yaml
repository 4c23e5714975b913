# Bind this to a volume that already holds the gazetteer, readable by user 10001.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: waypost-gazetteer
spec:
  accessModes: [ReadOnlyMany]
  resources:
    requests:
      storage: 20Gi
