"""`demoner evaluate` as a script, for `accelerate launch evaluate.py`."""

import sys

from demoner.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["evaluate", *sys.argv[1:]]))
