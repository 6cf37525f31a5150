"""An OpenAI-compatible server on loopback, which knows the entities of `TEST`."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-test-0123456789"
TEST = "Ada\tB-PER\nleft\tO\nOslo\tB-LOC\n\nAda\tB-PER\nslept\tO\n\nRain\tO\nfell\tO\n"


def right_answer(body):
    query = body["messages"][-1]["content"].rpartition("Sentence:")[2]
    return json.dumps([pair for pair in (["Ada", "PER"], ["Oslo", "LOC"]) if pair[0] in query])


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.keys.add(self.headers["Authorization"])
        status, content = 200, self.server.answer(body)
        if isinstance(content, int):
            status, content = content, {"error": {"message": f"{self.server.complaint} {KEY}"}}
        elif not isinstance(content, dict):
            choice = {"message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
            content = {"choices": [choice], "usage": {"prompt_tokens": 100}}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mock:
        mock.bodies, mock.keys, mock.answer, mock.complaint = [], set(), right_answer, "no"
        mock.url = f"http://127.0.0.1:{mock.server_port}/v1"
        mock.handle_error = lambda *_: None
        threading.Thread(target=mock.serve_forever, args=[0.01], daemon=True).start()
        yield mock
        mock.shutdown()
