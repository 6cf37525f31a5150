"""Keeping a measurement with what is needed to repeat it."""

import json
import os
import platform
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent
RESULTS = ROOT / "benchmarks" / "results"


def processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return f"{names[0] if names else platform.processor()}, {os.cpu_count()} cores"


def read_record(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_text("utf-8"))


def record(name: str, command: str, figures: dict[str, Any]) -> None:
    """Print the figures, and write them to `results/<name>.json`."""
    git = ["git", "-C", str(ROOT), "rev-parse", "--short", "HEAD"]
    content = {
        "command": command,
        "commit": subprocess.run(git, capture_output=True, text=True, check=False).stdout.strip(),
        "processor": processor(),
        "versions": {library: version(library) for library in ("torch", "transformers")},
        **figures,
    }
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(json.dumps(content, indent=1) + "\n")
    print(json.dumps(figures, indent=1))
