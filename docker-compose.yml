# HOPFIT_API_KEY=some-long-secret docker compose up --scale worker=2
name: hopfit

x-hopfit: &hopfit
  build: .
  restart: unless-stopped
  depends_on:
    redis:
      condition: service_healthy

services:
  api:
    <<: *hopfit
    command: serve --workers 0
    environment:
      HOPFIT_REDIS_URL: redis://redis:6379
      HOPFIT_API_KEY: ${HOPFIT_API_KEY:-}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - secret:/data
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s

  worker:
    <<: *hopfit
    command: worker
    environment:
      HOPFIT_REDIS_URL: redis://redis:6379

  redis:
    image: redis:8
    restart: unless-stopped
    command:
      - redis-server
      # A chunk is acknowledged once it is committed, so a commit must be on disk.
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      # Any other policy could drop a model.
      - --maxmemory-policy
      - noeviction
      # The slow log would keep chunks.
      - --slowlog-log-slower-than
      - "-1"
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      retries: 30

volumes:
  redis:
  secret:
