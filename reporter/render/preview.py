"""For writing templates: python -m reporter.render.preview RESULT_JSON SECTION OUT_FOLDER

Prints one section of a saved result to OUT_FOLDER/report.pdf. SECTION is a name such as `first_look`, or a model's key.
"""

import sys
from pathlib import Path

from reporter.render.write import write_documents
from reporter.results.result import Result


def preview(result: Result, section: str, folder: Path) -> None:
    call = "frame.model(%r)" if section in result.models else "frame.section(%r)"
    source = '{% import "frame.md.j2" as frame %}{{ ' + call % section + " }}"
    style = result.style.model_copy(update={"templates": {**result.style.templates, "report.md.j2": source}})
    folder.mkdir(parents=True, exist_ok=True)
    write_documents(result.model_copy(update={"style": style}), folder, ["pdf"])


if __name__ == "__main__":
    saved, name, out = sys.argv[1:]
    preview(Result.model_validate_json(Path(saved).read_bytes()), name, Path(out))
