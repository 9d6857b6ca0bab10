"""The distribution's own Firefox under a finger, driven by WebDriver BiDi, which Playwright cannot do."""

import base64
import json
import os
import subprocess
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from browsing import installed
from websockets.sync.client import connect

_PATIENCE_S = 90
_PREFERENCES = {
    "network.dns.disabled": True,  # it looks up no name, so it calls no one
    "dom.w3c_touch_events.enabled": 1,
    "ui.primaryPointerCapabilities": 1,  # coarse, with no hover
}


@contextmanager
def firefox(profile, url, width, height):
    command = [installed("firefox-esr", "firefox"), "--headless", "--no-remote", "--profile", profile]
    settings = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in _PREFERENCES.items())
    (profile / "user.js").write_text("".join(settings))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--remote-debugging-port", "0"], **quiet) as process:
        try:
            address = profile / "WebDriverBiDiServer.json"
            port = json.loads(_until(lambda: address.exists() and address.read_text(), "Firefox"))["ws_port"]
            with connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None) as socket:
                tab = Tab(socket)
                tab.send("browsingContext.setViewport", viewport={"width": width, "height": height})
                tab.send("browsingContext.navigate", url=url, wait="complete")
                yield tab
                assert not tab.errors
        finally:
            process.terminate()


def _until(question, what):
    deadline = time.monotonic() + _PATIENCE_S
    while not (answer := question()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}"
        time.sleep(0.1)
    return answer


class Tab:
    def __init__(self, socket):
        self._socket, self._ids, self.errors = socket, count(), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._context = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": (sent := next(self._ids)), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(_PATIENCE_S))).get("id") != sent:
            if message["params"].get("type") == "javascript":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def send(self, method, **params):
        return self._call(method, context=self._context, **params)

    def _evaluate(self, expression):
        target = {"context": self._context}
        answer = self._call("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]

    def value(self, expression):
        return json.loads(self._evaluate(f"JSON.stringify(({expression}) ?? null)")["value"])

    def shown(self, selector):
        """Waits until it is, and gives its text."""
        found = f"document.querySelector({json.dumps(selector)})"
        _until(lambda: self.value(f"{found}?.checkVisibility()"), selector)
        return self.value(f"{found}.innerText")

    def choose(self, selector, path):
        field = self._evaluate(f"document.querySelector({json.dumps(selector)})")
        self.send("input.setFiles", element={"sharedId": field["sharedId"]}, files=[str(path)])

    def middle(self, selector):
        box = self.value(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def touch(self, *points):
        """A tap, or a stroke through the points."""
        first, *rest = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in points)
        steps = [first, {"type": "pointerDown", "button": 0}, *rest, {"type": "pointerUp", "button": 0}]
        finger = {"type": "pointer", "id": "finger", "parameters": {"pointerType": "touch"}, "actions": steps}
        self.send("input.performActions", actions=[finger])

    def tap(self, selector):
        self.shown(selector)
        self.touch(self.middle(selector))

    def type(self, text):
        steps = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.send("input.performActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def screenshot(self, name):
        if folder := os.environ.get("LESIONKIT_SCREENSHOTS"):
            picture = base64.b64decode(self.send("browsingContext.captureScreenshot")["data"])
            Path(folder, f"{name}.png").write_bytes(picture)
