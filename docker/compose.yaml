name: tenpercent

x-site: &site
  image: tenpercent-site
  pull_policy: never
  init: true
  restart: unless-stopped
  env_file: [.env]
  environment:
    TENPERCENT_PUBLIC_URL: ${TENPERCENT_PUBLIC_URL:?Set it in .env}
    TENPERCENT_SECRET_KEY: ${TENPERCENT_SECRET_KEY:?Set it in .env}
    DATABASE_URL: postgres://tenpercent:${POSTGRES_PASSWORD:?Set it in .env}@postgres/tenpercent
    REDIS_URL: redis://redis
  volumes: [site:/data]
  networks: [outside, inside]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-seldom: &seldom {interval: 2m, timeout: 30s, start_period: 1m}

services:
  migrate:
    <<: *site
    build: {context: .., dockerfile: docker/Dockerfile}
    pull_policy: build
    command: [tenpercent, run, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *site
    command: [tenpercent, run, web, --host, 0.0.0.0, --port, "8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  scoring:
    <<: *site
    command: [tenpercent, run, scoring]
    healthcheck: {<<: *seldom, test: [CMD, tenpercent, doctor, scoring]}

  training:
    <<: *site
    command: [tenpercent, run, training]
    healthcheck: {<<: *seldom, test: [CMD, tenpercent, doctor, training]}

  errands:
    <<: *site
    command: [tenpercent, run, errands]
    healthcheck: {<<: *seldom, test: [CMD, tenpercent, doctor, errands]}

  beat:
    <<: *site
    command: [tenpercent, run, beat]
    healthcheck: {<<: *seldom, test: [CMD, tenpercent, doctor, beat]}

  postgres:
    image: postgres:17
    restart: unless-stopped
    # Each web process can hold 32.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: tenpercent
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [inside]
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1, -U, tenpercent], interval: 5s}

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds nothing that cannot be lost.
    command: [redis-server, --save, ""]
    networks: [inside]
    healthcheck: {test: [CMD, redis-cli, ping], interval: 5s}

  proxy:
    image: caddy:2
    # To Caddy, an address that ends in a slash means that one path alone.
    command: [sh, -c, 'TENPERCENT_PUBLIC_URL=$${TENPERCENT_PUBLIC_URL%/} exec caddy run --config /etc/caddy/Caddyfile']
    restart: unless-stopped
    environment:
      TENPERCENT_PUBLIC_URL: ${TENPERCENT_PUBLIC_URL:?Set it in .env}
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", certificates:/data]
    networks: [outside]
    healthcheck: {test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2019/config/"], interval: 30s}
    depends_on:
      web: {condition: service_healthy}

networks:
  # Without IPv6 here, Docker relays IPv6 visitors from the gateway's address, and they share one rate limit.
  # Docker Engine 27 or later picks the subnet.
  outside: {enable_ipv6: true}
  inside: {internal: true}

volumes:
  site:
  postgres:
  certificates:
