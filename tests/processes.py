"""Two real processes, joined on loopback."""

import json
import os
import subprocess
import sys

# Runs each JSON list of arguments as a command, so that torch is imported once for all.
COMMANDS = """
import json, sys, torch.distributed as distributed
from demoner.cli import main
distributed.init_process_group("gloo", sys.argv[1], rank=int(sys.argv[2]), world_size=2)
sys.exit(max(main(json.loads(arguments)) for arguments in sys.argv[3:]))
"""


def on_two_processes(folder, *commands):
    shared = {"ACCELERATE_USE_CPU": "true", "WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    shared |= {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    shared |= {"MASTER_ADDR": "127.0.0.1", "OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", COMMANDS, f"file://{folder}/meeting", rank]
            + [json.dumps(command) for command in commands],
            env=os.environ | shared | {"RANK": rank, "LOCAL_RANK": rank},
            cwd=folder,
            stdout=subprocess.PIPE,
            text=True,
        )
        for rank in "01"
    ]
    try:
        outputs = [process.communicate(timeout=300)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert [process.returncode for process in processes] == [0, 0]
    return outputs
