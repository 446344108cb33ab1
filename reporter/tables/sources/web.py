"""Downloading a table over http(s)."""

import base64
import http.client
import time
import urllib.error
import urllib.request
from urllib.parse import quote, unquote, urlsplit

from reporter.errors import InputError
from reporter.tables import limits
from reporter.tables.sources import source

_CHUNK = 1024**2


def download(data: str, timeout: float) -> bytes:
    """The body, complete and within `timeout` seconds, or an InputError that holds no secret."""
    deadline = time.monotonic() + timeout
    try:
        with _opener().open(_request(source.expand(data)), timeout=timeout) as response:
            expected = int(response.headers.get("Content-Length") or 0)
            limits.check_bytes(expected)
            body = bytearray()
            while chunk := response.read1(_CHUNK):
                body += chunk
                limits.check_bytes(len(body))
                if time.monotonic() > deadline:
                    raise TimeoutError
    except urllib.error.HTTPError as error:
        error.close()
        problem = f"the server answered {error.code} {http.client.responses.get(error.code, '')}".strip()
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        timed_out = f"the download did not finish within {timeout:g} seconds (--timeout)"
        problem = (
            timed_out if isinstance(cause, TimeoutError) else f"the download failed: {source.scrub(str(cause), data)}"
        )
    else:
        if len(body) >= expected:
            return bytes(body)
        problem = f"the download stopped after {len(body):,} of {expected:,} bytes"
    raise InputError(f"{problem}.")


def _opener() -> urllib.request.OpenerDirector:
    """Like urllib's default, without the handlers for ftp: and file: that a redirect could reach."""
    opener = urllib.request.OpenerDirector()
    for handler in ("Proxy", "Unknown", "HTTP", "HTTPS", "HTTPDefaultError", "HTTPRedirect"):
        opener.add_handler(getattr(urllib.request, f"{handler}Handler")())
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    return opener


def _request(url: str) -> urllib.request.Request:
    """Credentials in the URL become basic authentication, which a redirect does not pass on."""
    parts = urlsplit(url)
    credentials, _, host = parts.netloc.rpartition("@")
    path, query = (quote(part, safe="%/:=&?~+!$,;'@()*[]") for part in (parts.path, parts.query))
    request = urllib.request.Request(parts._replace(netloc=host, path=path, query=query).geturl())
    request.add_header("User-Agent", "reporter")
    if credentials:
        pair = unquote(credentials if ":" in credentials else f"{credentials}:")
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(pair.encode()).decode()}")
    return request
