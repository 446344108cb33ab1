"""A GitHub Actions workflow that refreshes the reports and commits them, since the next run needs them."""

import json
import os
import re
import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from reporter.runs.folder.publishing import MODEL_FILE
from reporter.runs.refresh.config import Config
from reporter.runs.refresh.freshness import analysis_of, folder_for
from reporter.runs.refresh.index import index_path
from reporter.settings import Settings
from reporter.tables.sources import source
from reporter.version import DISTRIBUTION

TOKEN = "REPORTER_INSTALL_TOKEN"


def workflow(path: Path, config: Config, secrets: list[str], cron: str) -> tuple[str, str]:
    """The workflow for the configuration at `path`, and advice on installing it."""
    reports = config.reports
    root = next((folder for folder in path.parents if (folder / ".git").exists()), path.parent)
    install, how = _installation(path, reports)
    variables = "".join(f"\n      {name}: ${{{{ secrets.{name} }}}}" for name in secrets)
    office = any("docx" in settings.format for settings in reports)
    quarto = "\n      - uses: quarto-dev/quarto-actions/setup@v2" * office
    folders = [folder_for(settings, analysis_of(settings)) for settings in reports]
    outputs = [*folders, *[index_path(path, config, folders)] * (config.index is not False)]
    inside = [output for output in outputs if output.resolve().is_relative_to(root.resolve())]
    text = f"""\
# .github/workflows/reports.yml
name: Refresh reports
on:
  schedule:
    - cron: "{cron}"
  workflow_dispatch:
permissions:
  contents: write
concurrency: reports
jobs:
  refresh:
    runs-on: ubuntu-latest{f"{chr(10)}    env:{variables}" if secrets else ""}
    defaults:
      run:
        working-directory: {json.dumps(path.parent.relative_to(root).as_posix())}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "{sys.version_info.major}.{sys.version_info.minor}"{quarto}
      - run: sudo apt-get update && sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
{install}
      - run: {json.dumps(shlex.join(["reporter", "refresh", path.name]))}
      - name: Commit the reports
        if: ${{{{ !cancelled() }}}}
        run: |
          {_additions(inside)}
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          if git diff --cached --quiet; then exit 0; fi
          git commit -m "Refresh reports"
          for attempt in 1 2 3; do git pull --rebase --autostash -X theirs && git push && exit 0; done
          exit 1"""
    advice = [
        "Save this in your repository. Times are UTC, and never on the hour, when GitHub may drop a job.",
        "It commits whole folders, which hold more than the documents. Keep the repository as private as the data.",
        *(f"{output} is outside the repository, so no run keeps it." for output in outputs if output not in inside),
        how,
        *[f"Add {' and '.join(secrets)} to the repository's secrets."] * bool(secrets),
    ]
    return text, "\n".join(advice)


def _additions(outputs: list[Path]) -> str:
    """Adds whichever outputs exist. Saved models stay out, because they may hold rows."""
    names = list(map(_relative, outputs))
    literal = (re.sub(r"[][*?\\]", r"\\\g<0>", name) for name in names)
    models = shlex.join(f":(exclude,glob){name}/**/{MODEL_FILE}" for name in literal)
    return f'for path in {shlex.join(names)}; do [ ! -e "$path" ] || git add --force -- "$path" {models}; done'


def _relative(path: Path) -> str:
    return f"./{Path(os.path.relpath(path)).as_posix()}"


def _installation(path: Path, reports: tuple[Settings, ...]) -> tuple[str, str]:
    """The step that installs this same reporter, and what the user must do for it to work.

    pip's record leaves out any credentials, so it cannot tell a public repository from a private one.
    """
    extras = _extras(reports)
    texts = (found.read_text("direct_url.json") for found in metadata.distributions(name=DISTRIBUTION))
    origin = json.loads(next(texts, None) or "{}")
    if origin.get("vcs_info", {}).get("vcs") != "git" or not origin["url"].startswith("https://"):
        example = f"{DISTRIBUTION}{extras} @ git+https://HOST/OWNER/REPOSITORY"
        how = f"List where to install reporter from in {path.with_name('requirements.txt')}, as: {example}"
        return "      - run: pip install -r requirements.txt", how
    address = urlsplit(origin["url"])
    host = address.netloc.rpartition("@")[2]
    inside = f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    requirement = f"{DISTRIBUTION}{extras} @ git+https://{host}{address.path}@{origin['vcs_info']['commit_id']}{inside}"
    step = f"""\
      - name: Install reporter
        env:
          TOKEN: ${{{{ secrets.{TOKEN} }}}}
        run: |
          if [ -n "$TOKEN" ]; then
            export GIT_CONFIG_COUNT=1 GIT_CONFIG_VALUE_0="https://{host}/"
            export GIT_CONFIG_KEY_0="url.https://x-access-token:$TOKEN@{host}/.insteadOf"
          fi
          pip install {shlex.quote(requirement)}"""
    return step, f"If {host}{address.path} is private, add a token that can read it as the secret {TOKEN}."


def _extras(reports: tuple[Settings, ...]) -> str:
    """Cubist counts when it is installed here, since the default models then include it."""
    wanted = {
        "cluster": any(settings.scheduler for settings in reports),
        "cubist": find_spec("cubist") is not None,
        "sql": any(
            source.is_remote(data) and not data.lower().startswith("http") and (settings.query or settings.table)
            for settings in reports
            for data in settings.sources
        ),
    }
    names = ",".join(name for name in wanted if wanted[name])
    return f"[{names}]" if names else ""
