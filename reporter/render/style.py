"""From the appearance settings to the style that a result stores."""

import base64
import io
from pathlib import Path

from reporter.errors import InputError, suggestion
from reporter.render.text.names import Names
from reporter.render.text.outdated import RETIRED
from reporter.render.text.packaged import TEMPLATES
from reporter.results.style import Logo, Style
from reporter.settings import Appearance

SECTIONS = (
    *("summary", "roadmap", "changes", "data", "first_look", "testing", "models", "comparison", "classification"),
    *("structure", "selection", "predictions", "takeaways", "appendix", "checks"),
    *("findings", "accuracy", "kinds", "forecast", "calculator"),
)
LARGEST_SVG = 1_000_000  # bytes
LARGEST_NOTE = 100_000  # bytes
LARGEST_LOGO = (900, 240)  # pixels


def style_from(settings: Appearance) -> Style:
    """Reads the logo and the overriding templates, so that any fault in them is found before a model is fitted."""
    known = (*SECTIONS, *sorted(path.name.removesuffix(".md.j2") for path in TEMPLATES.glob("models/*.md.j2")))
    for key in settings.notes:
        if key not in known:
            raise InputError(f"There is no section {key!r} to put a note in.{suggestion(key, known)}")
    files = settings.note_files
    return Style(
        **settings.model_dump(include=Style.model_fields.keys() - {"logo", "notes"}, exclude_none=True),
        notes=settings.notes | {key: _note(path) for key, path in files.items()},
        note_files={key: path.name for key, path in files.items()},
        logo=_logo(settings.logo) if settings.logo else None,
        templates=_templates(settings.template) if settings.template else {},
    )


def restyled(style: Style, settings: Appearance) -> Style:
    """`style` with only those changes that `settings` spells out."""
    changed = style_from(settings)
    fields = {"templates" if name == "template" else name for name in settings.model_fields_set - {"format"}}
    fields |= {"note_files"} if "notes" in fields else set()
    return style.model_copy(update={name: getattr(changed, name) for name in fields})


def with_notes_of(earlier: Style, style: Style) -> Style:
    """`style`, and the earlier notes of the sections in which it has none. Their files are not read again."""
    files = {key: name for key, name in earlier.note_files.items() if key not in style.notes} | style.note_files
    return style.model_copy(update={"notes": earlier.notes | style.notes, "note_files": files})


def _note(path: Path) -> str:
    from reporter.render.text.notes import formulas_in
    from reporter.render.writers.formulas import typeset
    from reporter.tables.formats.dialect import as_utf8, encoding_of
    from reporter.tables.sources.source import naming

    try:
        if path.stat().st_size > LARGEST_NOTE:
            raise InputError(f"The note {path} is over {LARGEST_NOTE // 1000} kB.")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"The note {path} cannot be read: {error.strerror}.") from None
    with naming(str(path)):
        text = as_utf8(content, encoding_of(content)).decode()
    for tex in formulas_in(text):
        try:
            typeset(tex, True)
        except Exception:  # The TeX converter has no common class for its errors.
            raise InputError(f"The note {path} has a formula that cannot be set: {tex}") from None
    return text


def _logo(path: Path) -> Logo:
    from PIL import Image, ImageOps

    try:
        if path.suffix.lower() == ".svg":
            return Logo(format="svg", content=base64.b64encode(_svg(path)).decode())
        with Image.open(path, formats=["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"]) as opened:
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except FileNotFoundError:
        raise InputError(f"The logo {path} does not exist.") from None
    except (OSError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"The logo {path} cannot be read as a picture. Use a PNG, JPEG or SVG file.") from None
    picture.thumbnail(LARGEST_LOGO)
    file = io.BytesIO()
    picture.save(file, "png")
    return Logo(format="png", content=base64.b64encode(file.getvalue()).decode())


def _svg(path: Path) -> bytes:
    from xml.etree import ElementTree

    if path.stat().st_size > LARGEST_SVG:
        raise InputError(f"The logo {path} is over {LARGEST_SVG // 10**6} MB. Save it as a PNG file.")
    ElementTree.parse(path)
    return path.read_bytes()


def _templates(folder: Path) -> dict[str, str]:
    import jinja2

    from reporter.render.text.environment import environment

    if not folder.is_dir():
        raise InputError(f"--template takes a folder, and {folder} is not one.")
    ours = [path.relative_to(TEMPLATES).as_posix() for path in TEMPLATES.rglob("*.j2")]
    found = {}
    for path in sorted(folder.rglob("*.j2")):
        try:
            found[path.relative_to(folder).as_posix()] = source = path.read_text(encoding="utf-8-sig")
            environment(Names(), {}).parse(source)
        except jinja2.TemplateSyntaxError as error:
            raise InputError(f"The template {path} has a mistake on line {error.lineno}: {error.message}") from None
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(f"The template {path} cannot be read as UTF-8 text: {error}") from None
    if not found:
        raise InputError(f"{folder} holds no templates. Their names end in .j2, as in sections/summary.md.j2.")
    for name in found:
        if name not in (*ours, *RETIRED) and not any(name in text for text in found.values()):
            raise InputError(f"{folder / name} overrides no template, and none includes it.{suggestion(name, ours)}")
    return found
