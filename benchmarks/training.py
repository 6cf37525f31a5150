"""Record one training's scores, time and peak memory: training.py NAME COMMAND..."""

import json
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from record import record


def main(name: str, command: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if "--output" in command:
            output, extra = Path(command[command.index("--output") + 1]), []
        else:
            output = Path(scratch, "model")
            extra = ["--output", str(output)]
        started = time.perf_counter()
        subprocess.run([*command, *extra], check=True, stdout=sys.stderr)
        seconds = time.perf_counter() - started
        figures = json.loads((output / "metrics.json").read_text())
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    figures |= {
        "seconds": round(seconds, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "peak_gb": round(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, 2),
    }
    record(name, shlex.join(command), figures)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
