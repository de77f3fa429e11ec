#!/bin/sh
# Prepares the Temporal service of docker-compose.yml: prepare.sh schema|namespace. Safe to repeat.
set -eu

sql() {
  temporal-sql-tool --plugin postgres12 --endpoint postgres --port 5432 --user temporal "$@"
}

case $1 in
  schema)
    for pair in temporal:temporal temporal_visibility:visibility; do
      database=${pair%:*}
      sql --database "$database" create
      sql --database "$database" setup-schema --version 0.0
      sql --database "$database" update-schema \
        --schema-dir "/etc/temporal/schema/postgresql/v12/${pair#*:}/versioned"
    done
    ;;
  namespace)
    temporal operator namespace describe --namespace strixup >/dev/null 2>&1 ||
      temporal operator namespace create --namespace strixup --retention 9600h
    ;;
esac
