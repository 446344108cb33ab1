"""Downloading a table over http(s)."""

import base64
import http.client
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from reporter.errors import InputError
from reporter.tables import limits
from reporter.tables.sources import source

_CHUNK = 1024**2


def download(data: str, timeout: float) -> tuple[bytes, str | None]:
    """The body, complete and within `timeout` seconds, and any charset; or an InputError that holds no secret."""
    deadline = time.monotonic() + timeout
    try:
        with _opener().open(_request(source.expand(data)), timeout=timeout) as response:
            if response.status != 200:  # Such as 202 while an export is prepared, or 206 for a part of it.
                raise urllib.error.HTTPError("", response.status, "", response.headers, None)
            charset = response.headers.get_content_charset()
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
            # As in browsers, Latin-1 stands for its superset.
            return bytes(body), "cp1252" if charset in (
                "iso-8859-1",
                "latin1",
            ) else charset if charset != "binary" else None
        problem = f"the download stopped after {len(body):,} of {expected:,} bytes"
    raise InputError(f"{problem}.")


class _Redirects(urllib.request.HTTPRedirectHandler):
    """Credentials follow a redirect only to the same scheme, host and port."""

    def redirect_request(self, req: urllib.request.Request, *args: Any) -> urllib.request.Request | None:  # type: ignore[override]
        moved = super().redirect_request(req, *args)
        if moved and (credentials := req.get_header("Authorization")) and _origin(moved) == _origin(req):
            moved.add_unredirected_header("Authorization", credentials)
        return moved


def _origin(request: urllib.request.Request) -> tuple[str, str | None, int]:
    parts = urlsplit(request.full_url)
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _opener() -> urllib.request.OpenerDirector:
    """Like urllib's default, without the handlers for ftp: and file: that a redirect could reach."""
    opener = urllib.request.OpenerDirector()
    for handler in ("Proxy", "Unknown", "HTTP", "HTTPS", "HTTPDefaultError"):
        opener.add_handler(getattr(urllib.request, f"{handler}Handler")())
    opener.add_handler(_Redirects())
    opener.add_handler(urllib.request.HTTPErrorProcessor())
    return opener


def _request(url: str) -> urllib.request.Request:
    """Credentials in the URL become basic authentication."""
    parts = urlsplit(url)
    credentials, _, host = parts.netloc.rpartition("@")
    path, query = (quote(part, safe="%/:=&?~+!$,;'@()*[]") for part in (parts.path, parts.query))
    request = urllib.request.Request(parts._replace(netloc=host, path=path, query=query).geturl())
    request.add_header("User-Agent", "reporter")
    if credentials:
        pair = unquote(credentials if ":" in credentials else f"{credentials}:")
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(pair.encode()).decode()}")
    return request
