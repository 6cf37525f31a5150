"""A real `demoner` server on a free loopback port, and a real browser."""

import json
import os
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@contextmanager
def running(*arguments, program=(sys.executable, "-m", "demoner"), cwd=None, **environment):
    """The process, with its `url` and what it `said` before it was ready."""
    command = [*map(str, (*program, *arguments)), "--port", "0"]
    options = {"env": os.environ | environment, "cwd": cwd, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as process:
        try:
            process.said = ""
            while not (found := re.search(r"Listening on (\S+)", process.said)):
                process.said += (line := process.stderr.readline())
                assert line, process.said
            process.url = found[1]
            yield process
        finally:
            process.kill()


def call(url, body=None, **headers):
    """The status, and the reply as JSON if it is that. A body that is not bytes is sent as JSON."""
    data = json.dumps(body).encode() if isinstance(body, dict | list) else body
    request = urllib.request.Request(url, data, {"Content-Type": "application/json", **headers})
    try:
        reply = _DIRECT.open(request, timeout=120)
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        text = reply.read().decode()
        return reply.status, json.loads(text) if "json" in reply.headers["Content-Type"] else text


@contextmanager
def browser_page():
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page()
        browser.close()
