"""A folder's report as a message: page 1 in the body, and the PDF attached."""

import mimetypes
from collections.abc import Sequence
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from pathlib import Path

from reporter.render.writers import mail
from reporter.runs.folder.publishing import safe_name
from reporter.runs.loading import Edition
from reporter.runs.pages import overview_title, titled

# Common servers take 20 to 25 MB, and encoding adds a third.
ATTACHED_BYTES = 14_000_000


def compose(edition: Edition, folder: Path, sender: Address, recipients: Sequence[str]) -> EmailMessage:
    if breakdown := edition.breakdown:
        title = overview_title(next(iter(edition.results.values())), breakdown)
        body = mail.of_several(title, [titled(result, breakdown, place) for place, result in edition.results.items()])
    else:
        body = mail.of_one(edition.results[""])
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["Subject"], message["From"], message["To"] = body.subject, sender, ", ".join(recipients)
    message["Date"], message["Message-ID"] = formatdate(localtime=True), make_msgid(domain=sender.domain)
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(body.text)
    message.add_alternative(body.html, subtype="html")
    page = next(part for part in message.walk() if part.get_content_subtype() == "html")
    for name, png in body.pictures.items():
        page.add_related(png, "image", "png", cid=f"<{name}>")
    for name, path in _attachments(edition, folder).items():
        kind, _, subtype = str(mimetypes.guess_type(path)[0]).partition("/")
        message.add_attachment(path.read_bytes(), kind, subtype, filename=name)
    return message


def _attachments(edition: Edition, folder: Path) -> dict[str, Path]:
    """With several reports, the overview, and each one's own if all fit. Without Pango, web pages stand in for PDFs."""

    def document(stem: Path) -> Path:
        return pdf if (pdf := stem.with_suffix(".pdf")).exists() else stem.with_suffix(".html")

    if not edition.breakdown:
        path = document(folder / "report")
        return {path.name: path}
    overview, own = (
        document(folder / "index"),
        {place: document(folder / place / "report") for place in edition.results},
    )
    fit = sum(path.stat().st_size for path in (overview, *own.values())) <= ATTACHED_BYTES
    return {overview.name: overview} | {f"report-{safe_name(at)}{path.suffix}": path for at, path in own.items() if fit}
