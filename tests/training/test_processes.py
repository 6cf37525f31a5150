"""Real processes: launched by accelerate, joined on loopback, interrupted and killed."""

import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import demoner
from demoner import DemonerError
from tests.helpers import EXAMPLE, ROOT, TINY, same_weights
from tests.processes import on_two_processes

TRAIN, DEV = str(EXAMPLE / "train.conll"), str(EXAMPLE / "dev.conll")
# Saves a checkpoint after every step, where a real run saves one now and then.
EAGER_SAVER = """
import sys
from demoner.cli import main
from demoner.training.checkpoints import Checkpoints
Checkpoints.is_due = lambda *_: True
sys.exit(main(sys.argv[1:]))
"""


def flags(**settings):
    return [
        text
        for name, value in settings.items()
        for text in (f"--{name.replace('_', '-')}", str(value))
    ]


def test_two_processes_train_score_and_search_as_one_does(tmp_path, model, cli):
    # 25 sentences in batches of 4: in each epoch's last step one process has nothing.
    plain = {
        "train": TRAIN,
        "test": TRAIN,
        "encoder": TINY,
        "epochs": 2,
        "batch_size": 4,
        "dropout": 0,
        "device": "cpu",
    }
    search = plain | {"dev": DEV, "strategy": "search", "search": "exhaustive", "top_k": 3}
    search |= {"label_map": "ORG=O,MISC=O,LOC=O", "epochs": 1}
    evaluate = ["evaluate", "--model", str(model), "--test", TRAIN, "--json", "--device", "cpu"]
    predict = ["predict", "--model", str(model), "--text", "Marie Curie left Warsaw."]
    first, second = on_two_processes(
        tmp_path,
        ["train", *flags(**plain)],
        ["train", *flags(**search, output="s2")],
        evaluate,
        predict,
    )
    assert second == ""
    (together,) = (tmp_path / "runs").iterdir()
    demoner.train(**plain, output=tmp_path / "alone")
    assert same_weights(together, tmp_path / "alone", tolerance=1e-4)
    assert json.loads((together / "metrics.json").read_text())["test"]["sentences"] == 25

    demoner.train(**search, output=tmp_path / "s1")
    assert (tmp_path / "s1/search.json").read_text() == (tmp_path / "s2/search.json").read_text()
    scores, tagged = first.strip().split("\n")[-2:]
    assert json.loads(scores) == json.loads(cli(*evaluate).out)
    assert [entity["text"] for entity in json.loads(tagged)["entities"]] == [
        "Marie Curie",
        "Warsaw",
    ]


def stopped_run(folder, settings, awaited, signal_number):
    command = [sys.executable, "-c", EAGER_SAVER, "train", *flags(**settings)]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            while not list(folder.glob(f".*.checkpoint/{awaited}")):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.02)
        finally:
            process.send_signal(signal_number)
        return process.wait(), process.stderr.read()


@pytest.mark.parametrize(
    ("extra", "awaited", "resumed"),
    [
        ({"keep": "best"}, "training.pt", "resuming training at step"),
        (
            {"unlabeled": str(EXAMPLE / "test.conll"), "rounds": 4, "demo_refresh": 2},
            "*round 2 of 4.pt",
            "resuming training on raw text, round 2",
        ),
        (
            {"strategy": "search", "search": "exhaustive", "label_map": "ORG=O,MISC=O,LOC=O"},
            "*combination 2.pt",
            "resuming training combination 2",
        ),
    ],
    ids=["training", "self-training", "exhaustive"],
)
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, caplog, extra, awaited, resumed):
    settings = {"train": TRAIN, "dev": DEV, "encoder": TINY, "epochs": 3, "threads": 1, **extra}
    settings["device"] = "cpu"  # Only there do the same steps give the very same weights.
    output = tmp_path / "killed"
    code, _ = stopped_run(tmp_path, settings | {"output": output}, awaited, signal.SIGKILL)
    assert code == -signal.SIGKILL and not output.exists()
    with pytest.raises(DemonerError, match="cannot resume: seed changed"):
        demoner.train(**settings, output=output, resume=True, seed=1)
    with pytest.raises(DemonerError, match="cannot resume: the training data changed"):
        demoner.train(**settings | {"train": DEV}, output=output, resume=True)
    demoner.train(**settings, output=output, resume=True)
    assert resumed in caplog.text
    demoner.train(**settings, output=tmp_path / "unbroken")
    assert same_weights(output, tmp_path / "unbroken")
    assert len({path.read_text() for path in tmp_path.glob("*/history.json")}) == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["killed", "unbroken"]


def test_ctrl_c_leaves_no_model_and_no_traceback(tmp_path):
    settings = {"encoder": TINY, "epochs": 500, "output": tmp_path / "model"}
    code, errors = stopped_run(tmp_path, settings, "training.pt", signal.SIGINT)
    assert code == 130 and "Traceback" not in errors
    assert not (tmp_path / "model").exists()


def test_the_headline_command_runs_on_every_core(tmp_path):
    launch = [sys.executable, "-m", "accelerate.commands.launch", ROOT / "train.py"]
    done = subprocess.run(
        launch + flags(strategy="search", template="context", encoder=TINY, epochs=2),
        env={name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
        | {"CUDA_VISIBLE_DEVICES": ""},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert "model-written" in done.stderr and "chosen" in done.stdout
    assert len(list(tmp_path.glob("runs/*/metrics.json"))) == 1
    if sys.platform == "linux":
        cores = min(psutil.cpu_count(logical=False), len(os.sched_getaffinity(0)))
        assert f"on {cores} CPU thread" in done.stderr
