apiVersion: apps/v1
kind: Deployment
metadata:
  name: waypost
spec:
  template:
    spec:
      tolerations:
        - key: nvidia.com/gpu
          operator: Exists
          effect: NoSchedule
      containers:
        - name: waypost
          env:
            # Stops with the reason, where `auto` would quietly take the CPU.
            - name: WAYPOST_DEVICE
              value: cuda
          # The memory is an allowance for the CUDA libraries, and has not been measured.
          resources:
            requests:
              memory: 3Gi
            limits:
              memory: 4Gi
              nvidia.com/gpu: "1"
