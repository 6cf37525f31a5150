import asyncio
import base64
import json
import select
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path

import psutil
import pytest

from demoner import Tagger
from demoner.serving.batching import Batcher
from tests.helpers import FIXTURES
from tests.servers import browser_page, call, running

MODEL = FIXTURES / "models" / "export-v1"
TEXTS = ["😀 Ada King left New York.", "", "In Oslo Kay slept", "Bo's home is Paris."]
LONG = {"texts": ["Ada King left New York. " * 10_000]}


@pytest.fixture(scope="module")
def server():
    with running("serve", "--model", MODEL, "--max-bytes", 10_000) as process:
        yield process


def test_each_of_many_requests_gets_what_it_would_get_alone(server):
    tagger = Tagger.from_pretrained(MODEL)
    with ThreadPoolExecutor(16) as pool:
        ask = lambda text: call(f"{server.url}/entities", {"texts": [text, text]})  # noqa: E731
        replies = list(pool.map(ask, TEXTS * 8))
    for text, (status, reply) in zip(TEXTS * 8, replies, strict=True):
        alone = [pytest.approx(asdict(entity), abs=1e-5) for entity in tagger.predict([text])[0]]
        assert (status, reply) == (200, {"entities": [alone, alone]}) and bool(alone) == bool(text)


def test_it_listens_on_loopback_and_an_export_loads_no_torch(server):
    assert server.url.startswith("http://127.0.0.1:") and "warning" not in server.said
    assert call(f"{server.url}/health") == (200, {"status": "UP"})
    if sys.platform == "linux":
        assert not any("libtorch" in item.path for item in psutil.Process(server.pid).memory_maps())


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 422, "JSON"),
        (b'{"texts": ["\xff"]}', 422, "UTF-8"),
        (b"[" * 5000, 422, "nested"),
        ({"texts": "Ada"}, 422, "body.texts"),
        ({"texts": [1]}, 422, "body.texts.0"),
        ({"texts": ["a" * 10_000]}, 413, "10,000 bytes"),
        ([b" " * 6000, b" " * 6000], 413, "10,000 bytes"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_request_gets_its_cause_and_harms_no_other(server, body, status, cause):
    found, reply = call(f"{server.url}/entities", iter(body) if isinstance(body, list) else body)
    assert found == status and cause in reply["detail"]
    assert call(f"{server.url}/entities", {"texts": ["\ud83d Ada King left"]})[0] == 200


def test_a_key_guards_every_route_but_health():
    with running("serve", "--model", MODEL, DEMONER_API_KEY="sésame") as server:
        key = "sésame".encode()
        assert call(f"{server.url}/health")[0] == 200
        for route in ("/", "/docs", "/openapi.json", "/entities", "/predict", "/setup", "/health/"):
            for given in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic ?a"}):
                assert call(server.url + route, **given)[0] == 401
        for given in (b"Bearer " + key, b"Basic " + base64.b64encode(b"anyone:" + key)):
            assert call(f"{server.url}/entities", {"texts": []}, Authorization=given)[0] == 200


def test_a_full_queue_gets_503_and_sigterm_finishes_the_rest_and_logs_no_text():
    with (
        running("serve", "--model", MODEL, "--max-waiting", 1) as server,
        ThreadPoolExecutor() as pool,
    ):
        asked = [pool.submit(call, f"{server.url}/entities?Ada", LONG) for _ in range(3)]
        refused = next(as_completed(asked))
        server.send_signal(signal.SIGTERM)
        assert refused.result()[0] == 503 and "waiting" in refused.result()[1]["detail"]
        assert {item.result()[0] for item in asked} == {200, 503}
        assert server.wait() == 0 and "Ada" not in server.stderr.read()


def test_requests_that_wait_together_are_one_batch_and_one_failure_spares_the_others():
    batches = []

    def predict(texts):
        batches.append(texts)
        return [[1 / len(text)] for text in texts]

    async def ask():
        batcher = Batcher(predict, 10)
        asked = (batcher.tag(texts) for texts in (["a", "bb"], [""], ["cccc"]))
        return await asyncio.gather(*asked, return_exceptions=True)

    first, failed, last = asyncio.run(ask())
    assert batches[0] == ["a", "bb", "", "cccc"] and isinstance(failed, ZeroDivisionError)
    assert (first, last) == ([[1], [0.5]], [[0.25]])


def test_a_wide_address_without_a_key_is_warned_of_and_a_taken_port_refused(
    cli, server, monkeypatch
):
    assert cli("serve", "--model", MODEL, "--port", server.url.rpartition(":")[2]).refused("listen")
    monkeypatch.setattr("demoner.runtime.web.is_loopback", lambda _: False)
    monkeypatch.setattr("demoner.runtime.web.listen", lambda *_: None)
    assert "set DEMONER_API_KEY" in cli("serve", "--model", MODEL, "--port", 0).err


def test_schemathesis_finds_no_server_error(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    command += ["--checks", checks, "--max-examples", "40", "--seed", "0"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_page_marks_entities_and_shows_markup_as_text(server):
    with browser_page() as page:
        page.goto(server.url)
        page.fill("textarea", "😀 <b>x</b>\n\nAda King left New York.")
        page.click("button")
        page.wait_for_selector("mark")
        assert any(
            text.startswith("Ada KingPER") for text in page.locator("mark").all_inner_texts()
        )
        assert " left " in page.inner_text("#result") and not page.locator("#result b").count()


def test_doccano_gets_offsets_in_its_own_units(server):
    _, spans = call(f"{server.url}/entities/doccano", {"text": TEXTS[0]})
    assert {"start_offset": 3, "end_offset": 11, "label": "PER"} in spans


CONFIG = """<View><Text name="body" value="$article" {}/><Labels name="ner" toName="body">
<Label value="Person" predicted_values="PER"/><Label value="Org"/></Labels></View>"""


def test_label_studios_names_come_from_its_config_and_no_address_is_fetched(server):
    def results(config, *data):
        body = {"tasks": [{"data": item} for item in data], "label_config": config}
        return call(f"{server.url}/predict", body)[1]["results"]

    found, empty = results(CONFIG.format(""), {"article": TEXTS[0]}, {"other": 1})
    (entity,) = found["result"]
    assert (entity["from_name"], entity["to_name"]) == ("ner", "body") and empty["result"] == []
    assert entity["value"] == {"start": 2, "end": 10, "text": "Ada King", "labels": ["Person"]}
    assert 0 < found["score"] <= 1
    with socket.create_server(("127.0.0.1", 0)) as bait:
        address = {"article": f"http://127.0.0.1:{bait.getsockname()[1]}/Ada"}
        assert results(CONFIG.format('valueType="url"'), address)[0]["result"] == []
        assert not select.select([bait], [], [], 0)[0]
    assert call(f"{server.url}/setup", {"schema": "<View/>"})[0] == 422


def test_the_requests_of_a_real_label_studio_are_answered(server):
    recorded = json.loads((FIXTURES / "label_studio_requests.json").read_text("utf-8"))
    assert {item["path"] for item in recorded} >= {"/health", "/setup", "/predict"}
    for item in recorded:
        status, reply = call(server.url + item["path"], item["body"])
        assert status == 200
        if item["path"] == "/predict":
            assert [bool(one["result"]) for one in reply["results"]] == [True] * len(
                item["body"]["tasks"]
            )
