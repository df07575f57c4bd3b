# A receiver, a worker and a Redis that keeps its data. Settings come from .env: see docs/deployment.md.
x-deskhand: &deskhand
  build: .
  env_file: .env
  environment:
    REDIS_URL: redis://redis:6379
    KB_PATH: /articles
    DATA_DIR: /data
    HOST: 0.0.0.0
    PORT: "3000"
  volumes:
    - data:/data
    - type: bind
      source: ${KB_PATH:-./articles}
      target: /articles
      read_only: true
      bind:
        create_host_path: true
  depends_on:
    redis:
      condition: service_healthy
  init: true
  restart: unless-stopped
  stop_grace_period: 20s # More than SHUTDOWN_SECONDS.

services:
  web:
    <<: *deskhand
    command: [serve, --no-worker]
    ports:
      - 127.0.0.1:3000-3001:3000 # Two, so that receivers can overlap during an upgrade.

  worker:
    <<: *deskhand
    command: [worker]
    ports:
      - 127.0.0.1:3100-3109:3000 # Each worker counts its own turns, so each has its own /metrics.

  # It has no password, so it publishes no port.
  redis:
    image: valkey/valkey:8-alpine
    command: [valkey-server, --appendonly, "yes", --appendfsync, always, --save, "", --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 2s
      retries: 60
    restart: unless-stopped

volumes:
  data:
  redis:
