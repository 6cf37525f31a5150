"""The server's rate with many clients of one sentence each, against `predict`'s in one call."""

import argparse
import json
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from itertools import chain
from statistics import median, quantiles

import psutil
from record import record

from demoner import Tagger
from demoner.io.labelled import read_labelled
from demoner.text.sampling import fixed_sample


def ask(port: int, texts: list[str]) -> list[tuple[int, float]]:
    """One client, on one connection. Gives each reply's status and the seconds that it took."""
    replies = []
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        for text in texts:
            started = time.perf_counter()
            body = json.dumps({"texts": [text]}).encode()
            connection.request("POST", "/entities", body, {"Content-Type": "application/json"})
            reply = connection.getresponse()
            reply.read()
            replies.append((reply.status, time.perf_counter() - started))
    return replies


def measure(model: str, texts: list[str], clients: int, rounds: int) -> dict[str, object]:
    """The two sides take turns, after a round that warms them up."""
    tagger = Tagger.from_pretrained(model)
    direct, served, memory, replies = [], [], [], []
    command = [sys.executable, "-m", "demoner", "serve", "--model", model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        said = (re.search(r"Listening on \S+:(\d+)", line) for line in server.stderr)
        port = int(next(filter(None, said))[1])
        for _ in range(rounds + 1):
            started = time.perf_counter()
            tagger.predict(texts)
            direct.append(len(texts) / (time.perf_counter() - started))
            started = time.perf_counter()
            with ThreadPoolExecutor(clients) as pool:
                shares = [texts[client::clients] for client in range(clients)]
                replies += chain(*pool.map(ask, [port] * clients, shares))
            served.append(len(texts) / (time.perf_counter() - started))
            memory.append(round(psutil.Process(server.pid).memory_info().rss / 1e6))
        server.terminate()
    waits = [seconds for _, seconds in replies[len(texts) :]]
    return {
        "predict_sentences_a_second": median(direct[1:]),
        "server_sentences_a_second": median(served[1:]),
        "median_seconds": median(waits),
        "p99_seconds": quantiles(waits, n=100)[-1],
        "failed": sum(status != 200 for status, _ in replies),
        "megabytes_after_each_round": memory,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--test", required=True)
    for flag, default in (("--sentences", 400), ("--clients", 32), ("--rounds", 3)):
        parser.add_argument(flag, type=int, default=default)
    options = parser.parse_args()
    texts = [item.text for item in fixed_sample(read_labelled(options.test), options.sentences)]
    figures = {m: measure(m, texts, options.clients, options.rounds) for m in options.models}
    record("serving", shlex.join(["python", *sys.argv]), {"models": figures})
