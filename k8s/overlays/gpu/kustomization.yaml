apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
patches:
  - path: deployment.yaml
# The image built with `--target cuda`.
images:
  - name: registry.example.com/waypost
    newTag: 0.1.0-cuda
