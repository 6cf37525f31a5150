"""A round trip through a real Label Studio, on loopback. It runs on demand:

    LABEL_STUDIO=/path/to/bin/label-studio pytest tests/serving/test_label_studio.py

With RECORD=1 it also rewrites the requests that `test_server.py` replays.
"""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from demoner import Tagger
from tests.helpers import FIXTURES, TINY
from tests.servers import browser_page, call, running

PROGRAM = os.environ.get("LABEL_STUDIO")
MODEL = FIXTURES / "models" / "export-v1"
TEXTS = ["😀 Ada King left New York.", "In Oslo Kay slept"]
CONFIG = """<View><Labels name="ner" toName="body"><Label value="PER"/><Label value="LOC"/></Labels>
<Text name="body" value="$article"/></View>"""
USER, PASSWORD, TOKEN, KEY = "user@example.com", "a-test-password", "a-test-token", "a-test-key"
SETTINGS = {
    # Without these two, Label Studio refuses a backend on its own machine, and its webhook.
    "ML_BLOCK_LOCAL_IP": "false",
    "SSRF_PROTECTION_ENABLED": "false",
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "ML_TIMEOUT_HEALTH": "30",
    "ML_TIMEOUT_SETUP": "30",
    "NO_PROXY": "127.0.0.1",
}
pytestmark = pytest.mark.skipif(not PROGRAM, reason="set LABEL_STUDIO to its program")


@contextmanager
def label_studio(folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    command = [PROGRAM, "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", port]
    command += ["--data-dir", folder, "--username", USER, "--password", PASSWORD]
    command += ["--user-token", TOKEN, "--enable-legacy-api-token"]
    with subprocess.Popen(command, env=os.environ | SETTINGS) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@contextmanager
def recording(url, requests):
    """The address of a relay to `url`, which notes each request."""

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
            requests.append({"path": self.path, "body": body})
            key = self.headers.get("Authorization", "")  # A webhook sends none.
            status, reply = call(url + self.path, body, Authorization=key)
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_port}"
        relay.shutdown()


def accept_in_the_page(studio, project, tasks):
    """The text that the page highlights in each task."""
    shown = []
    with browser_page() as page:
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(studio), lambda route: route.abort())
        page.goto(f"{studio}/user/login")
        page.fill("#email", USER)
        page.fill("#password", PASSWORD)
        page.click("button[type=submit]")
        for task in tasks:
            page.goto(f"{studio}/projects/{project}/data?task={task}")
            page.wait_for_selector(".htx-highlight")
            shown.append(page.locator(".htx-highlight").all_inner_texts())
            with page.expect_response(
                lambda reply: reply.request.method == "POST" and "/annotations" in reply.url
            ):
                page.get_by_role("button", name="Submit").first.click()
    return shown


def test_suggestions_arrive_are_accepted_and_their_export_trains(cli, tmp_path):
    requests = []
    with (
        running("serve", "--model", MODEL, DEMONER_API_KEY=KEY) as server,
        recording(server.url, requests) as backend,
        label_studio(tmp_path / "studio") as studio,
    ):

        def api(path, body=None):
            status, reply = call(f"{studio}/api/{path}", body, Authorization=f"Token {TOKEN}")
            assert status < 300, reply
            return reply

        project = api("projects/", {"title": "People", "label_config": CONFIG})["id"]
        login = {"auth_method": "BASIC_AUTH", "basic_auth_user": "any", "basic_auth_pass": KEY}
        api("ml/", {"project": project, "url": backend, "title": "demoner", **login})
        rows = [{"article": text} for text in TEXTS]
        tasks = api(f"projects/{project}/import?return_task_ids=true", rows)["task_ids"]
        everything = {"selectedItems": {"all": True, "excluded": []}}
        api(f"dm/actions?id=retrieve_tasks_predictions&project={project}", everything)
        shown = accept_in_the_page(studio, project, tasks)
        export = api(f"projects/{project}/export?exportType=JSON")

    expected = Tagger.from_pretrained(MODEL).predict(TEXTS)
    assert shown == [[entity.text for entity in row] for row in expected] and all(shown)
    (tmp_path / "export.json").write_text(json.dumps(export))
    assert cli("train", "--train", "export.json", "--encoder", TINY, "--epochs", 1).code == 0
    scores = json.loads(cli("evaluate", "--model", MODEL, "--test", "export.json", "--json").out)
    assert scores["f1"] == 1
    if os.environ.get("RECORD"):
        distinct = {json.dumps(item, ensure_ascii=False): None for item in requests}
        text = "[\n" + ",\n".join(distinct) + "\n]\n"
        (FIXTURES / "label_studio_requests.json").write_text(text, "utf-8")
