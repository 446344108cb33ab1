"""HTML printed to PDF."""

from pathlib import Path


def write(html: str, path: Path) -> None:
    import weasyprint

    weasyprint.HTML(string=html, url_fetcher=weasyprint.URLFetcher(allowed_protocols={"data"})).write_pdf(path)
