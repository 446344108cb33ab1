"""HTML printed to PDF."""

import contextlib
import io
import platform
from importlib import import_module
from types import ModuleType

from reporter.errors import ReporterError
from reporter.render.html import split_front

_INSTALL = {
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "sudo apk add pango",
    "suse": "sudo zypper install pango",
    "Darwin": "brew install pango",
    "Windows": "install MSYS2 from https://www.msys2.org, and in its shell: pacman -S mingw-w64-x86_64-pango",
}
# The summary's type shrinks by these steps until it fits on its page.
_SCALES = (1.0, 0.94, 0.88, 0.82, 0.76)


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


def install_line() -> str:
    systems = [platform.system()]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += [release["ID"], *release.get("ID_LIKE", "").split()]
    return next((_INSTALL[name] for name in systems if name in _INSTALL), "install your system's pango package")


def write(html: str, stylesheet: str) -> bytes:
    """Nothing is fetched but what the page holds as data."""
    weasyprint = load()
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    fonts = weasyprint.text.fonts.FontConfiguration()
    sheet = weasyprint.CSS(string=stylesheet, font_config=fonts, url_fetcher=fetcher)
    images: dict[str, object] = {}

    def lay_out(text: str, scale: float):  # type: ignore[no-untyped-def]
        text = text.replace('<div class="front">', f'<div class="front" style="font-size:{scale}em">')
        return weasyprint.HTML(string=text, url_fetcher=fetcher).render(fonts, stylesheets=[sheet], cache=images)

    front, _ = split_front(html)
    scale = next((s for s in _SCALES if not front or len(lay_out(front, s).pages) == 1), _SCALES[-1])
    return lay_out(html, scale).write_pdf()
