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
            - name: WAYPOST_API_KEYS
              valueFrom:
                secretKeyRef:
                  name: waypost-api-keys
                  key: keys
            # Narrow this to the addresses of your ingress controller's pods.
            - name: WAYPOST_TRUSTED_PROXIES
              value: 10.0.0.0/8
