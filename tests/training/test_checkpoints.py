"""Stopping, resuming, and keeping two runs apart."""

import json

import pytest
import torch

import demoner
from demoner import DemonerError
from demoner.training.checkpoints import Checkpoints
from demoner.training.loop import Trainer
from tests.helpers import EXAMPLE, TINY, same_weights, sentence

TRAIN = EXAMPLE / "train.conll"
QUICK = {"train": TRAIN, "encoder": TINY, "epochs": 2, "device": "cpu"}
# A CPU is slow in fp16.
SMALL = QUICK | {"train": [sentence("[Ada|PER] left")], "epochs": 4, "demo_refresh": 1}


@pytest.fixture
def at_step(monkeypatch):
    """Call a function once, before a step. A checkpoint is saved whenever it can be."""
    monkeypatch.setattr(Checkpoints, "is_due", lambda *_: True)
    train_step, waiting = Trainer._train_step, {}

    def watched(trainer, batch_at):
        if call := waiting.pop(trainer._step, None):
            call()
        return train_step(trainer, batch_at)

    monkeypatch.setattr(Trainer, "_train_step", watched)
    return waiting.__setitem__


@pytest.fixture
def stopped(at_step, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    def train_until(step, **settings):
        at_step(step, interrupt)
        with pytest.raises(KeyboardInterrupt):
            demoner.train(**settings, output=tmp_path / "stopped")
        return tmp_path / "stopped"

    return train_until


def test_a_second_run_with_the_same_output_is_refused_and_harms_nothing(
    at_step, cli, model, tmp_path
):
    outcomes, checkpoints = [], []

    def other_runs():
        flags = ["--encoder", TINY, "--output", "runs/model"]
        outcomes.append(cli("train", *flags))
        outcomes.append(cli("train", *flags, "--resume", "--overwrite"))
        outcomes.append(cli("distill", *flags, "--model", model, "--unlabeled", TRAIN))
        checkpoints.extend(tmp_path.glob("runs/.model.checkpoint/training.pt"))

    at_step(6, other_runs)
    demoner.train(**QUICK, output=tmp_path / "runs" / "model")
    assert [done.refused("another run is writing to runs") for done in outcomes] == [True] * 3
    assert len(checkpoints) == 1
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["model"]


@pytest.mark.parametrize(
    ("name", "share"), [("training.pt", 0.5), ("training.pt", 0), ("run.json", 0.5)]
)
def test_a_cut_off_checkpoint_is_done_again(stopped, tmp_path, caplog, name, share):
    output = stopped(2, **SMALL)
    path = tmp_path / ".stopped.checkpoint" / name
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    demoner.train(**SMALL, output=output, resume=True)
    assert f"{name} is damaged" in caplog.text and "resuming" not in caplog.text
    demoner.train(**SMALL, output=tmp_path / "unbroken")
    assert same_weights(output, tmp_path / "unbroken")


def test_a_run_in_fp16_resumes_to_the_same_weights(stopped, tmp_path, caplog):
    output = stopped(2, **SMALL, precision="fp16")
    demoner.train(**SMALL, precision="fp16", output=output, resume=True)
    assert "resuming training at step 2" in caplog.text
    demoner.train(**SMALL, precision="fp16", output=tmp_path / "unbroken")
    assert same_weights(output, tmp_path / "unbroken")


def test_a_run_resumes_on_a_device_that_chooses_fp16(stopped, monkeypatch, caplog):
    output = stopped(2, **SMALL)
    monkeypatch.setattr("demoner.runtime.workers.Workers.training_precision", lambda *_: "fp16")
    demoner.train(**SMALL, output=output, resume=True)
    assert "resuming training at step 2" in caplog.text and "in fp16" in caplog.text


def test_a_step_that_overflows_in_fp16_is_taken_again(monkeypatch, tmp_path):
    scalers, make = [], torch.amp.GradScaler

    def too_high(*arguments, **options):
        scalers.append(make(*arguments, **options, init_scale=2.0**24))
        return scalers[-1]

    heads, train_step = [], Trainer._train_step

    def watched(trainer, batch_at):
        loss = train_step(trainer, batch_at)
        heads.append(tuple(trainer.network.head.bias.tolist()))
        return loss

    monkeypatch.setattr(torch.amp, "GradScaler", too_high)
    monkeypatch.setattr(Trainer, "_train_step", watched)
    demoner.train(**SMALL, precision="fp16", output=tmp_path / "model")
    assert scalers[0].get_scale() < 2.0**22
    steps = json.loads((tmp_path / "model" / "history.json").read_text())["steps"]
    assert len(steps) == len(set(heads)) == 4


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_a_loss_that_is_not_a_number_stops_the_run(monkeypatch, precision):
    def not_a_number(network, states, *_):
        return states.sum() * torch.nan

    monkeypatch.setattr("demoner.training.loop.summed_loss", not_a_number)
    with pytest.raises(DemonerError, match="diverged at step 1"):
        demoner.train(**SMALL, precision=precision)
