"""The time from Enter to the next sentence in a real browser, while a training runs."""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from record import record

from demoner.io.labelled import read_labelled
from demoner.io.writers import as_record
from demoner.runtime.escaping import json_line

# Runs in the page, so that the time of driving the browser is not counted.
NEXT = """() => new Promise((done) => {
  const started = performance.now();
  new MutationObserver(() => requestAnimationFrame(() => done(performance.now() - started)))
    .observe(document.getElementById("sentence"), { childList: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
})"""


def timings(address: str) -> list[float]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(address)
        page.wait_for_selector("#sentence [data-piece]")
        found = []
        for _ in range(40):
            time.sleep(0.75)
            status = page.inner_text("#status")
            assert status.startswith("Learning from"), status
            found.append(page.evaluate(NEXT) / 1000)
        return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="labelled data; its first 100 sentences count as done")
    corpus = parser.parse_args().corpus
    with tempfile.TemporaryDirectory() as scratch:
        done = [f"{json_line(as_record(item))}\n" for item in read_labelled(corpus)[:100]]
        labels = Path(scratch, "labels.jsonl")
        labels.write_text("".join(done), "utf-8")
        command = [sys.executable, "-m", "demoner", "label", corpus, "--no-browser", "--output"]
        with subprocess.Popen([*command, labels], stderr=subprocess.PIPE, text=True) as server:
            assert server.stderr
            said = (re.search(r"Listening on (\S+)", line) for line in server.stderr)
            try:
                seconds = timings(next(filter(None, said))[1])
            finally:
                server.terminate()
    figures = {"median_seconds": median(seconds), "longest_seconds": max(seconds)}
    record("labelling", shlex.join(["python", *sys.argv]), figures)
