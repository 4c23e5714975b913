# Two replicas behind HAProxy, on http://127.0.0.1:8000. See docs/deployment.md.
name: waypost

x-hardened: &hardened
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

x-replica: &replica
  <<: *hardened
  build: .
  tmpfs: [/tmp]
  cpus: 1
  mem_limit: 1536m
  stop_grace_period: 60s
  environment:
    # The replicas publish no port, so only this project's own network reaches them.
    WAYPOST_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
    # These are passed on from the shell or from .env, if they are set there.
    WAYPOST_API_KEYS:
    WAYPOST_CORS_ORIGINS:
    WAYPOST_TILE_URL:

services:
  waypost-1: *replica
  waypost-2: *replica

  proxy:
    <<: *hardened
    image: docker.io/library/haproxy:2.6-alpine
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    environment:
      LISTEN: ":8000"
      REPLICA_1: waypost-1:8000
      REPLICA_2: waypost-2:8000
    depends_on:
      waypost-1: {condition: service_healthy}
      waypost-2: {condition: service_healthy}
