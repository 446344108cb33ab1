"""Ready-made instructions for the system's own scheduler."""

import json
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from xml.sax.saxutils import escape

from reporter.runs.folder.manifest import digest
from reporter.runs.folder.publishing import safe_name
from reporter.runs.mail import server
from reporter.runs.refresh.config import load
from reporter.runs.refresh.workflow import workflow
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
    loaded = load(config)
    reports = loaded.reports
    sources = " ".join(f"{settings.sources} {settings.predict}" for settings in reports)
    secrets = sorted(set(re.findall(r"\$\{(\w+)\}", sources)))
    if any(settings.email for settings in reports):
        secrets += [server.SERVER, server.SENDER, *[server.PASSWORD] * (server.PASSWORD in os.environ)]
    if system == "github":
        # GitHub is busiest on the hour, and may then drop a scheduled job.
        spread = replace(when, minute=when.minute or 7 + int(digest(config.parts[-2:]), 16) % 20)
        return workflow(config, loaded, secrets, spread.cron())
    if system == "windows":
        return _scheduled_task(config, secrets, when)
    text, advice = {"cron": _cron, "systemd": _systemd}[system](config, reports, secrets, when)
    if secrets:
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


def _job_name(config: Path) -> str:
    """The digest tells apart two configurations in one folder, and two folders of one name."""
    return re.sub(r"[^\w-]", "_", f"reporter-{safe_name(config.parent.name)}-{digest(config)[:8]}", flags=re.ASCII)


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

    unit = _job_name(config)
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


def _scheduled_task(config: Path, secrets: list[str], when: When) -> tuple[str, str]:
    """A definition for Windows' Task Scheduler. It is ASCII, so that any shell can redirect it to a file."""
    from reporter.tables.types.dates import MONTHS

    months = "".join(f"<{month.title()}/>" for month in MONTHS)
    schedule = {
        "week": "<ScheduleByWeek><WeeksInterval>1</WeeksInterval><DaysOfWeek><Monday/></DaysOfWeek></ScheduleByWeek>",
        "month": f"<ScheduleByMonth><DaysOfMonth><Day>1</Day></DaysOfMonth><Months>{months}</Months></ScheduleByMonth>",
    }.get(when.every, "<ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>")
    hourly = "<Repetition><Interval>PT1H</Interval><Duration>P1D</Duration></Repetition>" * (when.every == "hour")
    program, *arguments = _command(config)
    text = f"""\
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><CalendarTrigger>
    <StartBoundary>2024-01-01T{when.hour:02}:{when.minute:02}:00</StartBoundary>{hourly}
    {schedule}
  </CalendarTrigger></Triggers>
  <Settings>
    <StartWhenAvailable>true</StartWhenAvailable>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
  </Settings>
  <Actions><Exec>
    <Command>{escape(program)}</Command>
    <Arguments>{escape(subprocess.list2cmdline(arguments))}</Arguments>
  </Exec></Actions>
</Task>"""
    advice = [
        f"Save this as task.xml, then run: schtasks /Create /TN {_job_name(config)} /XML task.xml",
        "It runs while you are signed in, and makes up for a time that it missed.",
        *(f'Give it {name} with: setx {name} "..."' for name in secrets),
    ]
    return text.encode("ascii", "xmlcharrefreplace").decode(), "\n".join(advice)
