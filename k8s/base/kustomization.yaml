apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
labels:
  - pairs:
      app.kubernetes.io/name: waypost
# No image is published. Build one, push it to your registry, and name it here.
images:
  - name: waypost
    newName: registry.example.com/waypost
    newTag: "0.1.0"
