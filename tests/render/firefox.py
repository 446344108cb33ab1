"""Debian's Firefox, which Playwright cannot drive, through its own WebDriver server, Marionette.

`Page` has the few methods of a Playwright page that the tests in both browsers use.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

# No name is looked up, so the browser reaches no host. Back then loads a page afresh, as it does after a while.
PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.connectivity-service.enabled": False,
    "browser.sessionhistory.max_total_viewers": 0,
}
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "End": "\ue010"}


class Page:
    def __init__(self, stream):
        self.stream = stream
        self.keyboard = self.mouse = self
        self._receive()
        self._send("NewSession")

    def _receive(self):
        size = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(size)))

    def _send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self._receive()
        assert not error, error
        return answer

    def _act(self, kind, *actions):
        self._send("PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])

    def goto(self, url):
        self._send("Navigate", url=url)

    def go_back(self):
        self._send("Back")

    def evaluate(self, expression):
        return self._send("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def set_viewport_size(self, size):
        self._send("SetWindowRect", **size)

    def press(self, key):
        self._act("key", *({"type": kind, "value": KEYS.get(key, key)} for kind in ("keyDown", "keyUp")))

    def type(self, text):
        for key in text:
            self.press(key)

    def move(self, x, y):
        self.at = {"x": int(x), "y": int(y)}
        self._act("pointer", {"type": "pointerMove", **self.at})

    def wheel(self, across, down):
        self._act("wheel", {"type": "scroll", **self.at, "deltaX": across, "deltaY": down})


@contextmanager
def firefox(profile):
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 120) as connection:
                yield Page(connection.makefile("rwb"))
        finally:
            process.terminate()
