apiVersion: v1
kind: Service
metadata:
  name: waypost
spec:
  selector:
    app.kubernetes.io/name: waypost
  ports:
    - name: http
      port: 80
      targetPort: http
