"""`demoner train` as a script, for `accelerate launch train.py`."""

import sys

from demoner.cli import main

if __name__ == "__main__":
    raise SystemExit(main(["train", *sys.argv[1:]]))
