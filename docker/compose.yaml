# One node:
#   export FRUSTUM_API_KEY=$(openssl rand -hex 32)
#   docker compose -f docker/compose.yaml up
name: frustum

services:
  frustum:
    image: frustum
    build: {context: .., dockerfile: docker/Dockerfile}
    environment:
      FRUSTUM_API_KEY: ${FRUSTUM_API_KEY:?set it to a long random text}
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["data:/var/lib/frustum"]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    mem_limit: 4g
    stop_grace_period: 70s # a running job may take 60 s
    restart: unless-stopped

volumes:
  data:
