"""Devices, precision, kernels, and accelerate's own flags."""

import os
import socket
import subprocess
import sys

import pytest
import torch
import transformers
from accelerate.commands.config.config_args import load_config_from_file

import demoner
from demoner import DemonerError, Tagger
from demoner.runtime import launcher, workers
from tests.helpers import EXAMPLE, FIXTURES, ROOT, TINY

TRAIN = EXAMPLE / "train.conll"
CHAT = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONFIGS = sorted(ROOT.glob("configs/accelerate/*.yaml"))


def commands(model):
    return [
        ["train", "--encoder", TINY, "--epochs", 1],
        ["predict", "--model", model, "--text", "Ada"],
        ["evaluate", "--model", model, "--test", TRAIN],
        ["export", "--model", model, "--output", "export"],
        ["demos", "--model", model],
        ["experiment", ROOT / "configs" / "quick.yaml", "--output", "grid"],
        ["icl", "--train", TRAIN, "--test", TRAIN, "--llm", CHAT, "--cache", "cache"],
    ]


def test_every_command_refuses_an_absent_or_unknown_device(cli, model):
    for command in commands(model):
        assert cli(*command, "--device", "cuda:64").refused("cannot use the device cuda:64")
        assert cli(*command, "--device", "gpu").refused("auto, cpu, cuda, cuda:N and mps")
    with pytest.raises(DemonerError, match="cannot use the device cuda:64"):
        Tagger.from_pretrained(model, device=torch.device("cuda:64"))
    with pytest.raises(DemonerError, match="runs only on the CPU"):
        Tagger.from_pretrained(FIXTURES / "models" / "export-v1", device="cuda")


def test_a_run_says_its_device_and_precision_once(cli, model):
    for command in commands(model)[:4]:
        said = cli(*command, "--device", "cpu").err.splitlines()
        assert len([line for line in said if "CPU thread" in line and "in fp32" in line]) == 1
    int8 = ["--model", FIXTURES / "models" / "export-v1-int8", "--threads", 1]
    assert "on 1 CPU thread in int8" in cli("evaluate", *int8, "--test", TRAIN).err


def test_no_model_asks_for_a_kernel(monkeypatch, tmp_path):
    asked = []
    monkeypatch.setattr(
        transformers.PreTrainedModel, "set_use_kernels", lambda _, use, *a, **k: asked.append(use)
    )
    # A saved BERT would load without transformers, unlike the other families.
    monkeypatch.setattr("demoner.store.folder.is_plain_bert", lambda _: False)
    quick = {"train": TRAIN, "encoder": TINY, "epochs": 1, "retrieval_model": TINY}
    for strategy in ("sbert", "bertscore"):
        demoner.train(**quick, strategy=strategy, output=tmp_path / strategy)
        Tagger.from_pretrained(tmp_path / strategy)
    with pytest.raises(DemonerError, match="no trained tagging head"):
        demoner.train(train=TRAIN, source=TINY, transfer="full")
    chat = demoner.LLMTagger(train=TRAIN, llm=CHAT, strategy="none", max_tokens=4, cache=tmp_path)
    chat.predict(["Ada left."])
    assert len(asked) >= 10 and not any(asked)


def launch(*arguments, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    environment |= {"CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-m", "accelerate.commands.launch", *map(str, arguments)]
    return subprocess.run(command, env=environment, cwd=cwd, capture_output=True, text=True)


def test_accelerates_threads_and_precision_are_obeyed(tmp_path):
    flags = ["--num_cpu_threads_per_process", 1, "--mixed_precision", "bf16"]
    done = launch(*flags, ROOT / "train.py", "--encoder", TINY, "--epochs", 1, cwd=tmp_path)
    assert done.returncode == 0 and "on 1 CPU thread in bf16" in done.stderr


def test_several_gpus_are_refused_at_once_where_there_is_none(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = ["--main_process_ip", "127.0.0.1", "--main_process_port", free.getsockname()[1]]
    flags = ["--multi_gpu", "--num_processes", 2, *address]
    done = launch(*flags, ROOT / "train.py", "--encoder", TINY, cwd=tmp_path)
    assert done.returncode != 0 and "but torch finds no GPU" in done.stderr
    assert "training on" not in done.stderr and not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], "bf16"),
        (["--mixed_precision", "no"], "fp32"),
        (["--mixed-precision=no"], "fp32"),
        (["--config_file", "no.yaml"], "fp32"),
        *((["--config_file", str(config)], "bf16") for config in CONFIGS),
    ],
    ids=str,
)
def test_a_gpu_mixes_precision_unless_the_user_said_no(flags, expected, cli, write, monkeypatch):
    write(CONFIGS[0].read_text() + 'mixed_precision: "no"\n', "no.yaml")
    on_gpu = workers.Workers("cpu")
    on_gpu.device = torch.device("cuda")
    monkeypatch.setattr(workers, "has_bf16", lambda _: True)
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "no")
    options = launcher._parse([*flags, "train.py", "--threads", "2"], None)
    monkeypatch.setattr(launcher, "launch_options", lambda: options)
    assert on_gpu.training_precision("auto") == expected
    assert on_gpu.training_precision("fp16") == "fp16"


def test_accelerate_loads_every_shipped_file():
    loaded = {path.stem: load_config_from_file(str(path)) for path in CONFIGS}
    assert {name: (c.distributed_type.value, c.num_processes) for name, c in loaded.items()} == {
        "one_gpu": ("NO", 1),
        "several_gpus": ("MULTI_GPU", 2),
        "several_machines": ("MULTI_GPU", 4),
    }
