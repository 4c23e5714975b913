apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: waypost
  labels:
    app.kubernetes.io/name: waypost
  # A URL holds an address, and often a key. With another controller, turn its access log off in its own way.
  annotations:
    traefik.ingress.kubernetes.io/router.observability.accesslogs: "false"
    traefik.ingress.kubernetes.io/router.tls: "true"
    nginx.ingress.kubernetes.io/enable-access-log: "false"
    nginx.ingress.kubernetes.io/proxy-body-size: 64m
    nginx.ingress.kubernetes.io/proxy-read-timeout: "900"
spec:
  tls:
    - hosts: [waypost.example.com]
      secretName: waypost-tls
  rules:
    - host: waypost.example.com
      http:
        # Each path is named, so that /metrics and the probes stay inside the cluster.
        paths:
          - path: /
            pathType: Exact
            backend: &waypost {service: {name: waypost, port: {name: http}}}
          - {path: /page, pathType: Prefix, backend: *waypost}
          - {path: /parse, pathType: Prefix, backend: *waypost}
          - {path: /geocode, pathType: Prefix, backend: *waypost}
          - {path: /reverse, pathType: Prefix, backend: *waypost}
          - {path: /autocomplete, pathType: Prefix, backend: *waypost}
          - {path: /pelias, pathType: Prefix, backend: *waypost}
          - {path: /nominatim, pathType: Prefix, backend: *waypost}
          - {path: /photon, pathType: Prefix, backend: *waypost}
          - {path: /addok, pathType: Prefix, backend: *waypost}
          - {path: /libpostal, pathType: Prefix, backend: *waypost}
          - {path: /docs, pathType: Prefix, backend: *waypost}
          - {path: /static-offline-docs, pathType: Prefix, backend: *waypost}
          - {path: /openapi.json, pathType: ImplementationSpecific, backend: *waypost}
