"""How `demoner predict`'s time and memory grow with the amount of text."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from record import record

from demoner.corpus.readers import read_labelled


def predict(model: str, text: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "input.txt"), Path(scratch, "output.jsonl")
        source.write_text(text, "utf-8")
        command = [sys.executable, "-m", "demoner", "predict", "--model", model, str(source)]
        started = time.perf_counter()
        with output.open("wb") as file:
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
        seconds = time.perf_counter() - started
        if status:
            raise SystemExit("demoner predict failed")
        last = json.loads(output.read_bytes().splitlines()[-1])
    return {
        "characters": len(text),
        "seconds": round(seconds, 1),
        "peak_gb": round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 3),
        "last_entity_end": max((entity["end"] for entity in last["entities"]), default=None),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", required=True, help="a model on a tiny encoder, for long texts")
    parser.add_argument("--base", required=True, help="a model on bert-base, for its memory")
    parser.add_argument("--test", required=True)
    options = parser.parse_args()
    lines = "".join(f"{sentence.text}\n" for sentence in read_labelled(options.test))
    short = lines[: lines.index("\n", 100_000) + 1]
    figures = {
        "start_up": predict(options.tiny, "Ada left.\n"),
        "lines": predict(options.tiny, short),
        "ten_times_the_lines": predict(options.tiny, short * 10),
        "one_line": predict(options.tiny, (short * 10).replace("\n", " ")),
        "bert_base": predict(options.base, short[: short.index("\n", 50_000) + 1]),
    }
    record("scaling", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
