"""The time of one whole training process, from its start to a saved model, with no scoring."""

import argparse
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from flair_accuracy import run_flair
from record import record

from demoner.io.labelled import read_labelled

FLAGS = {
    "default": [],
    "no_base": ["--base", "none", "--precision", "fp32"],
    "demoner": ["--base", "none", "--strategy", "popular"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=(*FLAGS, "flair"))
    parser.add_argument("--train", required=True)
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--peers", help="for flair, the Python of the peers' environment")
    options = parser.parse_args()
    if options.tool == "flair" and not options.peers:
        parser.error("flair needs --peers")
    sentences, figures = read_labelled(options.train), {}
    with tempfile.TemporaryDirectory() as scratch:
        output, started = str(Path(scratch, "model")), time.perf_counter()
        if options.tool == "flair":
            result = run_flair(options.peers, sentences, [], options.threads, output)
            figures["versions"] = result["versions"]
        else:
            flags = ["--train", options.train, "--threads", str(options.threads)]
            command = [sys.executable, "-m", "demoner", "train", *flags, "--output", output]
            command += FLAGS[options.tool]
            subprocess.run(command, check=True, stdout=sys.stderr)
        figures |= {"threads": options.threads, "seconds": round(time.perf_counter() - started, 1)}
    record(f"training_time_{options.tool}", shlex.join(["python", *sys.argv]), figures)


if __name__ == "__main__":
    main()
