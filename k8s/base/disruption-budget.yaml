apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: waypost
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: waypost
