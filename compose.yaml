# `docker compose up -d` runs the site on SQLite. docs/one-box.md has the settings, and the `postgres` profile.
x-product: &product
  build: .
  restart: unless-stopped
  init: true
  volumes: ["data:/data"]
  environment:
    ELEFRAC_ALLOWED_HOSTS: ${ELEFRAC_ALLOWED_HOSTS:-}
    ELEFRAC_HTTPS: ${ELEFRAC_HTTPS:-false}
    ELEFRAC_DISCORD_TOKEN: ${ELEFRAC_DISCORD_TOKEN:-}
    # The port is open only to this machine, so whatever connects to it is the proxy.
    ELEFRAC_TRUSTED_PROXY: "*"
    DATABASE_URL: ${POSTGRES_PASSWORD:+postgres://elefrac:${POSTGRES_PASSWORD}@postgres/elefrac}
    CELERY_BROKER_URL: ${POSTGRES_PASSWORD:+redis://redis:6379/0}

x-background: &background
  <<: *product
  profiles: [postgres]
  # The site's pages and `check_site` say whether these are alive.
  healthcheck: { disable: true }
  depends_on:
    site: { condition: service_healthy }

services:
  site:
    <<: *product
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      postgres: { condition: service_healthy, required: false }

  worker:
    <<: *background
    command: [celery, -A, elefrac_admin, worker, --concurrency, "2"]
    stop_grace_period: 20m

  scheduler:
    <<: *background
    command: [celery, -A, elefrac_admin, beat]

  postgres:
    image: postgres:17
    profiles: [postgres]
    restart: unless-stopped
    environment:
      POSTGRES_USER: elefrac
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, elefrac]
      interval: 5s

  redis:
    image: redis:7
    profiles: [postgres]
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]

volumes:
  data:
  postgres:
