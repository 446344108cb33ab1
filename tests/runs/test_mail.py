"""--email, against a server on this machine that the tests start."""

import email.policy
import socket
import ssl
from pathlib import Path

import pandas as pd
import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from reporter.runs.mail.server import Undelivered, from_environment

PASSWORD = "p@ss/w0rd#"
CONFIGURED = 'data = "data.csv"\nemail = ["ana@example.org", "ben@example.org"]'


class Post:
    """`received` has each message with its recipients and whether it came under TLS."""

    def __init__(self, monkeypatch):
        self.monkeypatch, self.received, self.logins, self.full, self.controller = monkeypatch, [], [], set(), None
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            self.port = free.getsockname()[1]
        monkeypatch.setenv("REPORTER_SMTP", f"smtp://127.0.0.1:{self.port}")
        monkeypatch.setenv("REPORTER_FROM", "Sales analysis <reports@example.org>")
        monkeypatch.delenv("REPORTER_SMTP_PASSWORD", raising=False)

    def start(self, tls=None, trusted=True):
        authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert("127.0.0.1").configure_cert(context)
        if trusted:
            authority.cert_pem.write_to_path("authority.pem")
            self.monkeypatch.setenv("SSL_CERT_FILE", str(Path("authority.pem").absolute()))
        options = {"authenticator": self.authenticate, "auth_require_tls": False} | ({tls: context} if tls else {})
        self.controller = Controller(self, "127.0.0.1", self.port, server_hostname="post", **options)
        self.controller.start()

    def authenticate(self, server, session, envelope, mechanism, given):
        self.logins.append(given.login.decode())
        return AuthResult(success=given.password.decode() == PASSWORD, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.full:
            return "452 Mailbox full"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received.append((message, envelope.rcpt_tos, bool(server.transport.get_extra_info("ssl_object"))))
        return "250 OK"


@pytest.fixture
def post(project, monkeypatch):
    yield (post := Post(monkeypatch))
    if post.controller:
        post.controller.stop()


def send():
    message = email.message.EmailMessage()
    message.set_content("Hello")
    return from_environment().send(message, ["ana@example.org"], 5)


def test_page_1_is_the_body_and_the_pdf_is_attached(project, post, monkeypatch):
    post.start("tls_context")
    monkeypatch.setenv("REPORTER_SMTP_PASSWORD", PASSWORD)
    project.data().rename(columns={"x": "<b>x</b>"}).to_csv("data.csv", index=False)
    assert project.build("--email", "ana@example.org", "--note", "summary=For *March*") == 0
    [(message, recipients, in_tls)] = post.received
    assert (recipients, in_tls, post.logins) == (["ana@example.org"], True, ["reports@example.org"])
    text, html = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert message["Subject"] == "Y rises with <b>x</b>"
    assert "Average y rises from" in text and "For *March*" in text
    assert "&lt;b&gt;x" in html and "<b>" not in html and "{#" not in html
    pictures = [part["Content-ID"].strip("<>") for part in message.walk() if part.get_content_type() == "image/png"]
    assert pictures and all(f'src="cid:{name}"' in html for name in pictures)
    assert [part.get_content() for part in message.iter_attachments()] == [(project.folder / "report.pdf").read_bytes()]
    assert "Mailed to ana@example.org" in project.out
    stored = b"".join(content for content, _ in project.snapshot().values())
    assert not any(secret.encode() in stored for secret in (PASSWORD, "ana@example.org", "127.0.0.1"))


def test_a_failed_send_is_made_good_once_and_a_suspect_update_is_held(project, post):
    project.configure(CONFIGURED)
    assert (project.refresh(), project.code) == (["failed"], 1)
    assert "The next refresh will send it" in project.reports[0]["error"]
    assert (project.folder / "report.pdf").exists()
    assert "127.0.0.1" not in Path("reports/index.html").read_text()
    post.start()
    post.full = {"ben@example.org"}
    assert project.refresh() == ["failed"]
    assert "ben@example.org (452 Mailbox full)" in project.reports[0]["error"]
    post.full = set()
    assert (project.refresh(), project.reports[0]["mailed"]) == (["fresh"], ["ben@example.org"])
    assert (project.refresh(), project.reports[0]["mailed"]) == (["fresh"], [])
    table = pd.read_csv("data.csv")
    table.assign(y=1000 * table.y).to_csv("data.csv", index=False)
    assert project.refresh() == ["built"]
    assert "was not mailed" in project.reports[0]["warnings"][-1]
    assert project.refresh() == ["fresh"]
    assert [recipients for _, recipients, _ in post.received] == [["ana@example.org"], ["ben@example.org"]]


def test_levels_come_in_one_message(project, post):
    post.start()
    project.data(site=["north", "south"] * 60)
    assert project.build("--by", "site", "--email", "ana@example.org") == 0
    [(message, _, _)] = post.received
    assert "where site is south" in message.get_body(["plain"]).get_content()
    names = [part.get_filename() for part in message.iter_attachments()]
    assert names == ["index.pdf", "report-north.pdf", "report-south.pdf"]


def test_smtps_with_the_password_in_the_address(post, monkeypatch):
    post.start("ssl_context")
    monkeypatch.setenv("REPORTER_SMTP", f"smtps://robot:p%40ss%2Fw0rd%23@127.0.0.1:{post.port}")
    assert send() == {}
    assert (post.logins, post.received[0][2]) == (["robot"], True)


@pytest.mark.parametrize(
    ("tls", "trusted", "password", "reason"),
    [
        (None, True, PASSWORD, "offers no TLS"),
        ("tls_context", False, PASSWORD, "is not trusted"),
        ("tls_context", False, "", "is not trusted"),
        ("tls_context", True, "mistyped", "refused the user name or password"),
    ],
)
def test_nothing_goes_where_it_is_not_safe(post, monkeypatch, tls, trusted, password, reason):
    post.start(tls, trusted)
    monkeypatch.setenv("REPORTER_SMTP_PASSWORD", password)
    with pytest.raises(Undelivered, match=reason):
        send()
    assert not post.received and bool(post.logins) == (password == "mistyped")


@pytest.mark.parametrize(
    ("variable", "value", "address", "reason"),
    [
        ("REPORTER_SMTP", "", "ana@example.org", "REPORTER_SMTP set to"),
        ("REPORTER_SMTP", f"smtp://robot:{PASSWORD}@127.0.0.1", "ana@example.org", "REPORTER_SMTP set to"),
        ("REPORTER_FROM", "Sales", "ana@example.org", "REPORTER_FROM set to"),
        ("REPORTER_FROM", "reports@example.org", "ana@example.org\nBcc: x@example.org", "is not an address"),
    ],
)
def test_bad_settings_are_refused_before_fitting(project, post, monkeypatch, variable, value, address, reason):
    monkeypatch.setenv(variable, value)
    assert project.build("--email", address) == 2
    assert reason in project.err and "w0rd" not in project.err
    assert not project.folder.exists()
