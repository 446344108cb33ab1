# Sourced by .ci/run, as root: starts a throwaway PostgreSQL on loopback, exports its URL for the tests as
# REPORTER_TEST_POSTGRES, and stops it when the shell exits.

if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
  apt-get update -qq
  # Only the programs are wanted: the package would also make a cluster of its own and start it.
  mkdir -p /etc/postgresql-common/createcluster.d
  echo 'create_main_cluster = false' >/etc/postgresql-common/createcluster.d/reporter.conf
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq postgresql >/dev/null
fi

postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
postgres_home=$(mktemp -d /tmp/reporter-postgres.XXXXXX)
postgres_port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
postgres_password=$(python3 -c 'import secrets; print(secrets.token_hex(12))')

as_postgres() { (cd "$postgres_home" && runuser -u postgres -- "$postgres_bin/$1" "${@:2}"); }

stop_postgres() {
  as_postgres pg_ctl -D data -m immediate stop >/dev/null || true
  rm -rf "$postgres_home"
}
trap stop_postgres EXIT

echo "$postgres_password" >"$postgres_home/password"
chown -R postgres "$postgres_home"
as_postgres initdb -D data -U reporter --pwfile=password -A scram-sha-256 -E UTF8 --locale=C --no-sync >/dev/null
as_postgres pg_ctl -D data -l log -w start \
  -o "-p $postgres_port -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off" >/dev/null

export REPORTER_TEST_POSTGRES="postgresql://reporter:$postgres_password@127.0.0.1:$postgres_port/postgres"
