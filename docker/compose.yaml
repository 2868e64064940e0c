# Sluice in front of a PostgreSQL, a MariaDB and a folder of files, each with sample rows.
#   SLUICE_PASSWORD=... docker compose -f docker/compose.yaml up --build
name: sluice

services:
  sluice:
    build: {context: .., dockerfile: docker/Dockerfile}
    command: [serve, --config, /samples/sluice.json]
    environment:
      SLUICE_PASSWORD: ${SLUICE_PASSWORD:?choose a password for the user sluice}
      SHOP_URL: postgresql://sample:sample@shop/shop
      CRM_URL: mysql://sample:sample@crm/crm
    ports: ["127.0.0.1:5433:5433", "127.0.0.1:5480:5480"]
    volumes: ["./samples:/samples:ro", "state:/var/lib/sluice"]
    cap_drop: [ALL]
    stop_grace_period: 45s
    depends_on:
      shop: {condition: service_healthy}
      crm: {condition: service_healthy}

  # The sources publish no port, so their sample passwords work only among these containers.
  shop:
    image: postgres:15
    environment: {POSTGRES_USER: sample, POSTGRES_PASSWORD: sample, POSTGRES_DB: shop}
    volumes: ["./samples/shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro"]
    healthcheck: {test: [CMD, pg_isready, --host, 127.0.0.1], interval: 2s, retries: 60}

  crm:
    image: mariadb:10.11
    environment: {MARIADB_USER: sample, MARIADB_PASSWORD: sample, MARIADB_DATABASE: crm, MARIADB_RANDOM_ROOT_PASSWORD: "1"}
    volumes: ["./samples/crm.sql:/docker-entrypoint-initdb.d/crm.sql:ro"]
    healthcheck: {test: [CMD, healthcheck.sh, --connect, --innodb_initialized], interval: 2s, retries: 60}

volumes:
  state:
