import base64
import os
import socket
import sqlite3
import threading
import traceback
import uuid
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

import pytest
import sqlalchemy

from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables.read import read_table
from reporter.tables.sources import fetching, source
from tests.tables.looking import contents

SECRET = "s3cr@t/w?rd#1"
BODY = b"y,g\n1.5,a\n2.5,b\n"


def refusal(data, **options):
    """Everything that a traceback would show."""
    with pytest.raises(InputError) as caught:
        read_table(Reading(data=data, **options))
    return "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    ("data", "shown", "stem"),
    [
        ("data/my file.csv.gz", "data/my file.csv.gz", "my file"),
        ("postgresql://al:hunter2@db:5432/shop", "postgresql://al:***@db:5432/shop", "shop"),
        (f"postgresql://al:{SECRET}@db/shop", "postgresql://al:***@db/shop", "shop"),
        ("postgresql://al:12/3@db/shop?user=a@b", "postgresql://al:***@db/shop?user=***", "shop"),
        ("postgresql://al:${PW}@db/shop?sslmode=require", "postgresql://al:${PW}@db/shop?sslmode=require", "shop"),
        ("mssql+pyodbc:///?odbc_connect=UID=al;PWD=x", "mssql+pyodbc:///?odbc_connect=***", "data"),
        ("https://token@host/a/t.csv", "https://***@host/a/t.csv", "t"),
        (f"https://al:{SECRET}@host/t.csv", "https://***:***@host/t.csv", "t"),
        ("https://host:8080/@al/t.csv?format=csv&sig=abc#x", "https://host:8080/@al/t.csv?format=csv&sig=***", "t"),
        ("${DATABASE_URL}", "${DATABASE_URL}", "DATABASE_URL"),
    ],
)
def test_what_is_shown(data, shown, stem):
    assert (source.display(data), source.stem(Reading(data=data))) == (shown, stem)


def test_relative_locations_are_anchored():
    folder = Path("/project")
    assert source.anchor("t.csv", folder) == "/project/t.csv"
    assert source.anchor("sqlite:///a.db", folder) == "sqlite:////project/a.db"
    assert source.anchor("https://host/t.csv", folder) == "https://host/t.csv"
    assert source.local_path("sqlite:////project/a.db") == folder / "a.db"


def test_an_unset_variable_is_named(monkeypatch):
    monkeypatch.delenv("ABSENT", raising=False)
    assert "variable ABSENT is not set" in refusal("http://127.0.0.1/?key=${ABSENT}")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        allowed = self.headers["Authorization"] == "Basic " + base64.b64encode(f"al:{SECRET}".encode()).decode()
        self.server.authorised.append(allowed)
        path, _, port = self.path.partition("?")
        statuses = {"/t.csv": 200, "/cut.csv": 200, "/polish.csv": 200, "/moved": 302, "/later": 202}
        self.send_response((statuses | {"/private.csv": 200 if allowed else 401}).get(path, 404), f"about {self.path}")
        self.send_header("Location", f"http://127.0.0.1:{port}/t.csv" if port.isdigit() else "/t.csv")
        body = "y,g\n1,Łódź\n".encode("cp1250") if path == "/polish.csv" else BODY
        self.send_header("Content-Type", "text/csv" + "; charset=windows-1250" * (body != BODY))
        self.send_header("Content-Length", str(len(body) + 100 * (path == "/cut.csv")))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.authorised, server.address = [], f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def server():
    with serving() as server:
        yield server


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("PW", SECRET)
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **options):
        assert host == "127.0.0.1", "a URL was misread"
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


def test_a_url_whose_host_is_unclear_is_refused_without_connecting(server):
    text = refusal(f"http://al:{SECRET}@{server.address}/t.csv")
    assert "Percent-encode" in text
    assert "s3cr" not in text


def test_a_url_reads_like_its_file(server, read):
    reading = Reading(data=f"http://{server.address}/t.csv")
    table, local = read_table(reading), read(BODY)
    assert contents(table) == contents(local)
    assert table.source.sha256 == fetching.fingerprint(reading) == local.source.sha256


@pytest.mark.parametrize("password", ["${PW}", quote(SECRET, safe="")])
def test_credentials_follow_a_redirect_only_to_the_same_origin(server, password):
    assert read_table(Reading(data=f"http://al:{password}@{server.address}/private.csv")).source.name == "private.csv"
    read_table(Reading(data=f"http://al:{password}@{server.address}/moved"))
    assert server.authorised[-2:] == [True, True]
    with serving() as other:
        read_table(Reading(data=f"http://al:{password}@{server.address}/moved?{other.server_port}"))
    assert (server.authorised[-1], other.authorised) == (True, [False])


def test_the_charset_is_honoured(server):
    assert read_table(Reading(data=f"http://{server.address}/polish.csv")).column("g").levels == ("Łódź",)


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("absent", "404 Not Found"),
        ("later", "202 Accepted"),
        ("private.csv", "401"),
        ("cut.csv", "stopped after 16 of 116"),
    ],
)
def test_failed_downloads_give_the_cause_and_no_secret(server, path, cause):
    text = refusal(f"http://{server.address}/{path}?token=hunter2&key=${{PW}}")
    assert cause in text
    assert "hunter2" not in text
    assert "s3cr" not in text


@pytest.mark.parametrize("scheme", ["http", "postgresql"])
def test_a_server_that_is_down_or_silent(scheme):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        data = f"{scheme}://al:hunter2@127.0.0.1:{silent.getsockname()[1]}/shop"
        options = {} if scheme == "http" else {"table": "t"}
        down = refusal(data, **options)
        silent.listen()
        slow = refusal(data, timeout=0.3, **options)
    assert "refused" in down
    assert "within 0.3 seconds" in slow
    assert "hunter2" not in down + slow


def test_sqlite(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as connection:
        connection.executescript("""create table "my rows" (y, g); insert into "my rows" values (1, 'a:b'), (2, 'c')""")
    data, query = f"sqlite:///{tmp_path}/a.db", 'select * from "my rows"'
    assert contents(read_table(Reading(data=data, query=f"{query} where g like '%:b'"))) == {"y": [1], "g": ["a:b"]}
    whole = read_table(Reading(data=data, table="my rows")).source.sha256
    assert whole == fetching.fingerprint(Reading(data=data, query=f"{query} order by y desc"))
    assert whole != fetching.fingerprint(Reading(data=data, query=f"{query} limit 1"))
    assert "Did you mean 'my rows'" in refusal(data, table="my row")
    assert "either --table or --query" in refusal(data)
    assert "no rows" in refusal(data, query=f"{query} limit 0")
    assert "readonly" in refusal(data, query='drop table "my rows"')
    assert "no such file" in refusal(data + "x", table="t")
    assert [path.name for path in tmp_path.iterdir()] == ["a.db"]


@pytest.fixture
def postgres():
    """The server's URL, and a schema of this test's own that holds a table."""
    if not (address := os.environ.get("REPORTER_TEST_POSTGRES")):
        pytest.skip("REPORTER_TEST_POSTGRES is not set")
    url, schema = sqlalchemy.make_url(address), f"s{uuid.uuid4().hex}"
    engine = sqlalchemy.create_engine(url.set(drivername="postgresql+psycopg"), poolclass=sqlalchemy.NullPool)
    with engine.begin() as connection:
        connection.exec_driver_sql(
            f"""create schema {schema};
            create table {schema}."Visits" (id int primary key, y numeric, ok bool, day date, g text, tags jsonb);
            insert into {schema}."Visits" values
                (2, null, null, null, null, null), (1, 1.25, true, '2024-03-04', 'NA', '[]')"""
        )
    yield url, schema
    with engine.begin() as connection:
        connection.exec_driver_sql(f"drop schema {schema} cascade")


def with_password(url, password):
    return f"postgresql://{url.username}:{password}@{url.host}:{url.port}/{url.database}"


def test_postgres_tables_and_queries(postgres, monkeypatch):
    url, schema = postgres
    monkeypatch.setenv("PW", url.password)
    reading = Reading(data=with_password(url, "${PW}"), table=f"{schema}.Visits")
    table = read_table(reading)
    assert contents(table) == {
        "id": [1, 2],
        "y": [1.25, None],
        "ok": ["TRUE", None],
        "day": ["2024-03-04", None],
        "g": ["NA", None],
    }
    assert table.source.sha256 == fetching.fingerprint(reading)
    query = f"""select y::float from {schema}."Visits" where g like 'N%';"""
    assert contents(read_table(Reading(data=reading.data, query=query))) == {"y": [1.25]}


def test_postgres_failures(postgres):
    url, schema = postgres
    data, visits = with_password(url, url.password), f'{schema}."Visits"'
    texts = {
        "password authentication failed": refusal(with_password(url, "${PW}"), table="t"),
        'column "z" does not exist': refusal(data, query=f"select z from {visits}"),
        "within 0.5 seconds": refusal(data, query="select pg_sleep(30)", timeout=0.5),
        "read-only": refusal(data, query=f"select * from {visits} for update"),
    }
    for cause, text in texts.items():
        assert cause in text
        assert url.password not in text
        assert "s3cr" not in text
