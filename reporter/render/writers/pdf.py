"""HTML printed to PDF."""

import contextlib
import io
import platform
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

from reporter.errors import ReporterError
from reporter.render import fonts
from reporter.render.text.document import Document
from reporter.render.writers import formulas, html
from reporter.render.writers.pictures import Pictures

_INSTALL = {
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango",
    "suse": "sudo zypper install pango",
    "Darwin": 'brew install pango && export DYLD_FALLBACK_LIBRARY_PATH="$(brew --prefix)/lib"',
    "Windows": "install MSYS2 from https://www.msys2.org, and in its shell: pacman -S mingw-w64-x86_64-pango",
}
# What an SVG image refers to is not needed until it is painted, so pages can be laid out before their figures exist.
_FRAME = (
    '<svg xmlns="http://www.w3.org/2000/svg">'
    '<image href="picture:{}" width="100%" height="100%" preserveAspectRatio="none"/></svg>'
)


class NoPango(ReporterError):
    """WeasyPrint's system library is absent."""


def load() -> ModuleType:
    try:
        # WeasyPrint prints advice of its own before it fails.
        with contextlib.redirect_stdout(io.StringIO()):
            return import_module("weasyprint")
    except OSError:
        raise NoPango(
            f"No PDF was written, because the Pango library is missing. To get it: {install_line()}"
        ) from None


def rehearse() -> None:
    """WeasyPrint reads much of its interface to Pango and HarfBuzz only when it first prints."""
    load().HTML(string="Two words").write_pdf()


def install_line() -> str:
    systems = [platform.system()]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    return next((_INSTALL[name] for name in systems if name in _INSTALL), "install your system's pango package")


def write(document: Document, pictures: Pictures) -> bytes:
    weasyprint = load()
    inline = weasyprint.URLFetcher(allowed_protocols={"data"})

    class Fetcher(weasyprint.URLFetcher):  # type: ignore[name-defined]
        """Gives out the document's own pictures and fonts. It reads no file and opens no connection."""

        def fetch(self, url: str, headers: Any = None) -> Any:
            scheme, _, key = url.partition(":")
            respond = partial(weasyprint.urls.URLFetcherResponse, url)
            match scheme:
                case "font":
                    return respond(fonts.FILES[key].read_bytes())
                case "figure":
                    return respond(_FRAME.format(key), {"Content-Type": "image/svg+xml"})
                case "formula" | "inline":
                    formula = formulas.typeset(bytes.fromhex(key).decode(), scheme == "inline")
                    return respond(formula.svg, {"Content-Type": "image/svg+xml"})
                case "picture":
                    return respond(pictures[key])
            return inline.fetch(url)

    fetcher, faces = Fetcher(), weasyprint.text.fonts.FontConfiguration()
    sheet = weasyprint.CSS(string=html.stylesheet(document.style, printed=True), font_config=faces, url_fetcher=fetcher)
    page = html.page(document, pictures, printed=True)
    return weasyprint.HTML(string=page, url_fetcher=fetcher).render(faces, stylesheets=[sheet]).write_pdf()
