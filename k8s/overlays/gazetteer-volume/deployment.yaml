apiVersion: apps/v1
kind: Deployment
metadata:
  name: waypost
spec:
  template:
    spec:
      containers:
        - name: waypost
          env:
            # Give each build a name of its own. Changing it here then rolls the pods over to it.
            - name: WAYPOST_GAZETTEER
              value: /data/gazetteer-1.sqlite
          volumeMounts:
            - name: gazetteer
              mountPath: /data
              readOnly: true
      volumes:
        - name: gazetteer
          persistentVolumeClaim:
            claimName: waypost-gazetteer
            readOnly: true
