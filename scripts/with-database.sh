#!/usr/bin/env bash
# Runs a command beside a throw-away PostgreSQL or MariaDB server from Debian's packages, which the SQL tests then use.
# Usage: scripts/with-database.sh postgresql|mariadb COMMAND...
set -euo pipefail
kind=$1
shift

umask 022 # the server may run as another user, who has to reach its files
folder=$(mktemp -d /tmp/coppice-database.XXXXXX)
server=
stop() {
    if [ -n "$server" ]; then
        kill "$server" 2>/dev/null || true
        wait "$server" || true
    fi
    rm -rf "$folder"
}
trap stop EXIT
trap 'exit 130' INT TERM

as_user=()
if [ "$(id -u)" = 0 ]; then # neither server should run as root
    chown nobody "$folder"
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
fi
as_user+=(env --chdir="$folder")
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
password=$(python3 -c 'import secrets; print(secrets.token_hex(16))')

case $kind in
postgresql)
    programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
    echo "$password" >"$folder/password"
    "${as_user[@]}" "$programs/initdb" -D data -U coppice -A scram-sha-256 --pwfile=password -E UTF8 --no-locale \
        --no-sync >/dev/null
    "${as_user[@]}" "$programs/postgres" -D data -h 127.0.0.1 -p "$port" -k '' -F >"$folder/log" 2>&1 &
    server=$!
    export COPPICE_TEST_POSTGRES="host=127.0.0.1 port=$port user=coppice password=$password dbname=postgres"
    answers=(psql --no-psqlrc -c 'SELECT 1' "$COPPICE_TEST_POSTGRES")
    ;;
mariadb)
    "${as_user[@]}" mariadb-install-db --no-defaults --datadir="$folder/data" --skip-test-db >/dev/null
    printf '%s;\n' "CREATE DATABASE scratch" \
        "GRANT ALL ON scratch.* TO coppice@'127.0.0.1' IDENTIFIED BY '$password'" >"$folder/start.sql"
    "${as_user[@]}" /usr/sbin/mariadbd --no-defaults --datadir="$folder/data" --bind-address=127.0.0.1 --port="$port" \
        --skip-name-resolve --socket="$folder/socket" --init-file="$folder/start.sql" >"$folder/log" 2>&1 &
    server=$!
    export COPPICE_TEST_MARIADB="--host=127.0.0.1 --port=$port --user=coppice --password=$password scratch"
    read -ra options <<<"$COPPICE_TEST_MARIADB"
    answers=(mariadb --no-defaults -e 'SELECT 1' "${options[@]}")
    ;;
*)
    echo "The server is postgresql or mariadb, not $kind." >&2
    exit 2
    ;;
esac

for _ in $(seq 300); do
    "${answers[@]}" >/dev/null 2>&1 && break
    sleep 0.2
done
"${answers[@]}" >/dev/null || { head -50 "$folder/log" >&2; exit 1; }
"$@"
