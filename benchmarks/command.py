"""Record the JSON that a command prints: command.py NAME COMMAND..."""

import json
import shlex
import subprocess
import sys

from record import record

if __name__ == "__main__":
    name, *command = sys.argv[1:]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    record(name, shlex.join(command), json.loads(printed))
