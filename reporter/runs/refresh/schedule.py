"""Ready-made instructions for the system's own scheduler."""

import json
import os
import re
import shlex
import shutil
import site
import sys
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from reporter.runs.folder.publishing import safe_name
from reporter.runs.refresh.config import load
from reporter.runs.refresh.freshness import analysis_of, folder_for
from reporter.settings import Settings

SECRETS = "reporter.env"
# WeasyPrint and the certificate store may be found through these.
_INHERITED = ("LD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "SSL_CERT_FILE")


@dataclass(frozen=True)
class When:
    every: str
    hour: int
    minute: int

    def cron(self) -> str:
        days = {"week": "* * 1", "month": "1 * *"}.get(self.every, "* * *")
        return f"{self.minute} {'*' if self.every == 'hour' else self.hour} {days}"

    def calendar(self) -> str:
        days = {"week": "Mon *-*-*", "month": "*-*-01"}.get(self.every, "*-*-*")
        return f"{days} {'*' if self.every == 'hour' else f'{self.hour:02}'}:{self.minute:02}:00"


def instructions(system: str, config: Path, when: When) -> tuple[str, str]:
    """The text to install for the configuration, whose folder is the current one, and advice on installing it."""
    reports = load(config).reports
    sources = " ".join(f"{settings.data} {settings.predict}" for settings in reports)
    secrets = sorted(set(re.findall(r"\$\{(\w+)\}", sources)))
    text, advice = {"cron": _cron, "systemd": _systemd, "github": _github}[system](config, reports, secrets, when)
    if secrets and system != "github":
        lines = " and ".join(f"{name}='...'" for name in secrets)
        advice += f"\nPut {lines} in {config.with_name(SECRETS)}, one a line, and let only yourself read that file."
    return text, advice


def _command(config: Path) -> list[str]:
    # -P keeps a folder that happens to be called reporter from being imported.
    return [sys.executable, "-P", "-m", "reporter", "refresh", str(config), "--quiet"]


def _environment(reports: tuple[Settings, ...]) -> dict[str, str]:
    """What a scheduler's bare environment lacks: the way to the programs that a refresh runs, and to this package."""
    programs = [settings.on_change[0] for settings in reports if settings.on_change]
    programs += ["quarto"] * any("docx" in settings.format for settings in reports)
    found = [Path(path).absolute().parent for name in programs if os.sep not in name and (path := shutil.which(name))]
    folders = [*found, Path(sys.executable).parent, "/usr/local/bin", "/usr/bin", "/bin"]
    variables = {"PATH": os.pathsep.join(dict.fromkeys(map(str, folders)))}
    home = Path(__file__).resolve().parents[3]
    if home not in [Path(folder).resolve() for folder in site.getsitepackages()]:
        variables["PYTHONPATH"] = str(home)
    return variables | {name: os.environ[name] for name in _INHERITED if name in os.environ}


def _cron(config: Path, reports: tuple[Settings, ...], secrets: list[str], when: When) -> tuple[str, str]:
    def quoted(word: str) -> str:
        # To cron a bare % ends the command. Outside quotes, cron and the shell both read \% as %.
        return "\\%".join(map(shlex.quote, word.split("%")))

    words = [f"{name}={quoted(value)}" for name, value in _environment(reports).items()]
    words += map(quoted, _command(config))
    if secrets:
        file = quoted(str(config.with_name(SECRETS)))
        words.insert(0, f"set -a; [ ! -f {file} ] || . {file};")
    advice = "Add this line with `crontab -e`. It prints only warnings and errors, which cron mails to MAILTO."
    return f"{when.cron()} {' '.join(words)}", advice


def _systemd(config: Path, reports: tuple[Settings, ...], secrets: list[str], when: When) -> tuple[str, str]:
    def quoted(word: str) -> str:
        return json.dumps(word.replace("%", "%%"), ensure_ascii=False)

    unit = re.sub(r"[^\w-]", "_", f"reporter-{safe_name(config.parent.name)}", flags=re.ASCII)
    settings = [f"Environment={quoted(f'{name}={value}')}" for name, value in _environment(reports).items()]
    settings += [f"EnvironmentFile={str(config.with_name(SECRETS)).replace('%', '%%')}"] * bool(secrets)
    lines = [
        f"# ~/.config/systemd/user/{unit}.service",
        "[Unit]",
        "Description=Refresh reports",
        "[Service]",
        "Type=oneshot",
        *settings,
        f"ExecStart={' '.join(quoted(word.replace('$', '$$')) for word in _command(config))}",
        "",
        f"# ~/.config/systemd/user/{unit}.timer",
        "[Unit]",
        "Description=Refresh reports on a schedule",
        "[Timer]",
        f"OnCalendar={when.calendar()}",
        "Persistent=true",
        "[Install]",
        "WantedBy=timers.target",
    ]
    advice = f"Save the two files, then run: systemctl --user enable --now {unit}.timer && loginctl enable-linger"
    return "\n".join(lines), advice


def _github(config: Path, reports: tuple[Settings, ...], secrets: list[str], when: When) -> tuple[str, str]:
    """The reports are committed, since the next run needs them to say what changed."""
    root = next((folder for folder in config.parents if (folder / ".git").exists()), config.parent)
    folders = [folder_for(settings, analysis_of(settings)) for settings in reports]
    outputs = shlex.join(dict.fromkeys(f"./{(f if f.parent == Path() else f.parent).as_posix()}" for f in folders))
    requirement = _requirement(reports)
    variables = "".join(f"\n      {name}: ${{{{ secrets.{name} }}}}" for name in secrets)
    quarto = "\n      - uses: quarto-dev/quarto-actions/setup@v2" * any("docx" in s.format for s in reports)
    text = f"""\
# .github/workflows/reports.yml
name: Refresh reports
on:
  schedule:
    - cron: "{when.cron()}"
  workflow_dispatch:
permissions:
  contents: write
concurrency: reports
jobs:
  refresh:
    runs-on: ubuntu-latest{f"{chr(10)}    env:{variables}" if secrets else ""}
    defaults:
      run:
        working-directory: {json.dumps(config.parent.relative_to(root).as_posix())}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "{sys.version_info.major}.{sys.version_info.minor}"{quarto}
      - run: sudo apt-get update && sudo apt-get install -y libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
      - run: {json.dumps(f"pip install {shlex.quote(requirement) if requirement else '-r requirements.txt'}")}
      - run: {json.dumps(shlex.join(["reporter", "refresh", config.name]))}
      - name: Commit the reports
        if: ${{{{ !cancelled() }}}}
        run: |
          git add --force {outputs}
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git diff --cached --quiet || (git commit -m "Refresh reports" && git push)"""
    advice = "Save this in your repository. Times are UTC, and all who can read the repository can read the reports."
    if not requirement:
        advice += f"\nList where to install reporter from in {config.with_name('requirements.txt')}."
    return text, advice + (f"\nAdd {' and '.join(secrets)} to the repository's secrets." if secrets else "")


def _requirement(reports: tuple[Settings, ...]) -> str | None:
    """How to install this same reporter, if it came from a public git address."""
    texts = (found.read_text("direct_url.json") for found in metadata.distributions(name="reporter"))
    origin = json.loads(next(texts, None) or "{}")
    if "vcs_info" not in origin or not origin["url"].startswith("https://") or "@" in origin["url"]:
        return None
    extra = "[sql]" * any(settings.query or settings.table for settings in reports)
    return f"reporter{extra} @ git+{origin['url']}@{origin['vcs_info']['commit_id']}"
