"""As much of the Hugging Face Hub as its client needs to upload and download a small model."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        path = unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, content, headers = self.route(path, body, self.server.repos)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_POST = answer

    def route(self, path, body, repos):
        if path == "/api/validate-yaml":
            return 200, {}, {}
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            is_private = asked.get("private") or asked.get("visibility") == "private"
            repos.setdefault(name, {"private": is_private, "commits": [{}]})
            return 200, {"url": f"{self.server.url}/{name}"}, {}
        pattern = r"(?:/api/models)?/([^/]+/[^/]+)(?:/([^/]+)/([^/]+)/?(.*))?"
        name, action, revision, file = re.fullmatch(pattern, path).groups()
        if name not in repos:
            return 404, {"error": "no such repository"}, {"X-Error-Code": "RepoNotFound"}
        commits = repos[name]["commits"]
        number = len(commits) - 1 if revision in (None, "main") else int(revision)
        files, sha = commits[number], f"{number:040}"
        if action == "preupload":
            asked = json.loads(body)["files"]
            return (
                200,
                {"files": [{**f, "uploadMode": "regular", "shouldIgnore": False} for f in asked]},
                {},
            )
        if action == "commit":
            commits.append(files := dict(files))
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
                elif line["key"] == "deletedFile":
                    del files[line["value"]["path"]]
            sha = f"{number + 1:040}"
            return (
                200,
                {"commitUrl": f"{self.server.url}/{name}/commit/{sha}", "commitOid": sha},
                {},
            )
        tags = {key: hashlib.sha1(content).hexdigest() for key, content in files.items()}
        if action == "tree":
            return (
                200,
                [{"type": "file", "path": k, "size": len(files[k]), "oid": tags[k]} for k in files],
                {},
            )
        if action == "resolve" and file not in files:
            return 404, {}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": sha}
        if action == "resolve":
            return 200, files[file], {"X-Repo-Commit": sha, "ETag": tags[file]}
        about = {"id": name, "sha": sha, "private": repos[name]["private"]}
        return 200, about | {"siblings": [{"rfilename": key} for key in files]}, {}

    def log_message(self, *_):
        pass


@contextmanager
def stand_in():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.repos, hub.url = {}, f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.shutdown()
