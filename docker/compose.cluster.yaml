# Three nodes on NATS JetStream, behind HAProxy:
#   export FRUSTUM_API_KEY=$(openssl rand -hex 32) NATS_PASSWORD=p$(openssl rand -hex 32)
#   docker compose -f docker/compose.cluster.yaml up
name: frustum-cluster

services:
  nats:
    image: nats:2.9
    command: [-js, -sd, /data, --user, frustum, --pass, "${NATS_PASSWORD:?set it to a long random text}"]
    volumes: ["nats:/data"]
    restart: unless-stopped

  # Each node has a nameless volume of its own, which holds only caches.
  frustum:
    image: frustum
    build: {context: .., dockerfile: docker/Dockerfile}
    deploy: {replicas: 3}
    depends_on: [nats]
    environment:
      FRUSTUM_API_KEY: ${FRUSTUM_API_KEY:?set it to a long random text}
      FRUSTUM_NATS: nats://frustum:${NATS_PASSWORD}@nats:4222
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 4g
    stop_grace_period: 70s # a running job may take 60 s
    restart: unless-stopped

  haproxy:
    image: haproxy:2.6
    depends_on: [frustum]
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    restart: unless-stopped

volumes:
  nats:
