"""How long `demoner predict` takes to start, and how its time and memory grow with the text."""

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

from demoner.io.labelled import read_labelled


def predict(model: Path, title: str, text: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "input.txt"), Path(scratch, "output.jsonl")
        source.write_text(text, "utf-8")
        command = [sys.executable, "-m", "demoner", "predict", "--model", model, source]
        started = time.perf_counter()
        with output.open("wb") as file:
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=file).pid, 0)
        seconds = time.perf_counter() - started
        if status:
            raise SystemExit("demoner predict failed")
        last = json.loads(output.read_bytes().splitlines()[-1])
    return {
        "model": model.name,
        "input": title,
        "characters": len(text),
        "seconds": round(seconds, 1),
        "peak_gb": round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 3),
        "last_entity_end": max((entity["end"] for entity in last["entities"]), default=None),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path, help="the output of distilling.py")
    parser.add_argument("--test", required=True)
    options = parser.parse_args()
    lines = "".join(f"{sentence.text}\n" for sentence in read_labelled(options.test))
    short = lines[: lines.index("\n", 100_000) + 1]
    teacher, exported, student = (
        options.runs / name for name in ("teacher", "teacher-int8", "student-int8")
    )
    runs = []
    for model in (teacher, exported, student):
        starts = [predict(model, "One short line", "Ada left.\n") for _ in range(3)]
        runs.append(sorted(starts, key=lambda run: run["seconds"])[1])
    runs += [
        predict(teacher, "50 kB of lines", short[: short.index("\n", 50_000) + 1]),
        predict(student, "100 kB of lines", short),
        predict(student, "1 MB of lines", short * 10),
        predict(student, "1 MB on one line", (short * 10).replace("\n", " ")),
    ]
    record("scaling", shlex.join(["python", *sys.argv]), {"runs": runs})


if __name__ == "__main__":
    main()
