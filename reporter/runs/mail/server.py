"""The SMTP server and the sender, which come from the environment and are stored nowhere."""

import os
import smtplib
import ssl
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.headerregistry import Address
from email.message import EmailMessage
from urllib.parse import unquote, urlsplit

from reporter.errors import InputError, Public, ReporterError

SERVER, SENDER, PASSWORD = "REPORTER_SMTP", "REPORTER_FROM", "REPORTER_SMTP_PASSWORD"
_PORTS = {"smtp": 25, "smtps": 465}


class Undelivered(ReporterError):
    """The message says why, and holds no password."""


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    starts_in_tls: bool
    sender: Address
    user: str = field(repr=False)
    password: str = field(repr=False)

    def send(self, message: EmailMessage, recipients: Sequence[str], timeout: float) -> dict[str, str]:
        """The recipients who were refused, with the server's reason. All the others have been sent the message."""
        try:
            with closing(self._connect(timeout)) as smtp:
                self._secure(smtp)
                refused = smtp.send_message(message, self.sender.addr_spec, recipients)
                # The message has been accepted, however the server takes its leave.
                with suppress(OSError):
                    smtp.quit()
        except smtplib.SMTPRecipientsRefused as error:
            # A server that hangs up names only those that it had got to, and has sent to nobody.
            last = [*error.recipients.values()][-1]
            refused = dict.fromkeys(recipients, last) | error.recipients
        except smtplib.SMTPAuthenticationError as error:
            raise Undelivered(f"{self.host} refused the user name or password ({error.smtp_code})") from None
        except smtplib.SMTPResponseException as error:
            raise Undelivered(f"{self.host} answered {self._reply(error.smtp_code, error.smtp_error)}") from None
        except ssl.SSLCertVerificationError as error:
            raise Undelivered(f"the certificate of {self.host} is not trusted ({error.verify_message})") from None
        except OSError as error:
            raise Undelivered(f"{self.host}:{self.port} failed ({error.strerror or error})") from None
        return {address: self._reply(*reply) for address, reply in refused.items()}

    def _connect(self, timeout: float) -> smtplib.SMTP:
        # Greeting with the sender's domain keeps this machine's name out of the message's headers.
        place = (self.host, self.port, self.sender.domain.encode("idna").decode())
        if self.starts_in_tls:
            return smtplib.SMTP_SSL(*place, timeout=timeout, context=ssl.create_default_context())
        return smtplib.SMTP(*place, timeout=timeout)

    def _secure(self, smtp: smtplib.SMTP) -> None:
        smtp.ehlo_or_helo_if_needed()
        if not self.starts_in_tls and smtp.has_extn("starttls"):
            smtp.starttls(context=ssl.create_default_context())
        elif not self.starts_in_tls and self.password:
            raise Undelivered(f"{self.host} offers no TLS, and a password is never sent without it")
        if self.password:
            smtp.login(self.user, self.password)

    def _reply(self, code: int, text: bytes | str) -> str:
        words = " ".join((text.decode(errors="replace") if isinstance(text, bytes) else text).split())
        return f"{code} {words.replace(self.password, '***') if self.password else words}"


def from_environment() -> Server:
    """No message repeats the server's address, which may hold a password."""
    try:
        url = urlsplit(os.environ.get(SERVER, "").strip())
        port = url.port or _PORTS[url.scheme]
        if url.scheme not in _PORTS or not url.hostname or url.path.strip("/") or url.query or url.fragment:
            raise ValueError
    except (ValueError, KeyError):
        raise _needs(f"{SERVER} set to smtp://HOST:PORT or smtps://HOST:PORT") from None
    sender = _sender()
    password = os.environ.get(PASSWORD) or unquote(url.password or "")
    if url.username and not password:
        raise _needs(f"the password of the user in {SERVER}, in {PASSWORD}")
    user = unquote(url.username or "") or sender.addr_spec
    if password and not (user + password).isascii():
        raise _needs("a user name and password in ASCII, which is all that Python's mail client can send")
    return Server(url.hostname, port, url.scheme == "smtps", sender, user, password)


def _sender() -> Address:
    with suppress(ValueError, IndexError):
        message = EmailMessage()
        message["From"] = os.environ.get(SENDER, "")
        (sender,) = message["From"].addresses
        if sender.username and sender.domain.encode("idna"):
            return sender
    raise _needs(f"{SENDER} set to the sender's address")


def _needs(what: str) -> InputError:
    return InputError(Public(f"--email needs {what}."))
