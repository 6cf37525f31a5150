"""The `pretrain` command."""

import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from demoner import Tagger
from demoner.io.labelled import read_labelled
from demoner.pretraining.loop import Pretrainer
from demoner.training.checkpoints import Checkpoints
from tests.helpers import EXAMPLE, TINY
from tests.processes import on_two_processes

TRAIN, DEV = str(EXAMPLE / "train.conll"), str(EXAMPLE / "dev.conll")
QUICK = ["pretrain", "--train", TRAIN, "--encoder", TINY, "--steps", "4", "--device", "cpu"]


def runs(folder):
    return json.loads(Path(folder, "base.json").read_text())["runs"]


def same_weights(first, second):
    ours, theirs = (load_file(Path(one, "adapter.safetensors")) for one in (first, second))
    return all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_a_stopped_run_resumes_to_the_same_weights(cli, monkeypatch):
    cli(*QUICK, "--output", "whole")
    monkeypatch.setattr(Checkpoints, "is_due", lambda *_: True)
    train_step = Pretrainer._train_step

    def interrupted(trainer):
        if trainer._step == 2:
            raise KeyboardInterrupt
        return train_step(trainer)

    with monkeypatch.context() as patch:
        patch.setattr(Pretrainer, "_train_step", interrupted)
        assert cli(*QUICK, "--output", "stopped").code == 130
    assert cli(*QUICK, "--output", "stopped", "--resume", "--seed", "1").refused("seed changed")
    assert "at step 2 of 4" in cli(*QUICK, "--output", "stopped", "--resume").err
    assert same_weights("whole", "stopped")
    assert runs("whole")[0]["subwords"] == runs("stopped")[0]["subwords"]


def test_it_goes_on_from_a_base_and_the_card_tells_of_both_runs(cli, base, write):
    notes = write("dev: {credit: Model-written | ours, licence: CC0}", "notes.yaml")
    flags = ["--base", base, "--steps", "1", "--corpora", notes, "--output", "more"]
    assert cli("pretrain", "--train", TRAIN, DEV, *flags).code == 0
    assert Tagger.from_base("PER,ORG,LOC,MISC", base="more").evaluate(TRAIN)["f1"] > 0.8
    assert [len(run["corpora"]) for run in runs("more")] == [1, 2]
    card = Path("more/README.md").read_text()
    assert r"| Model-written \| ours | CC0 |" in card and "--train train.conll dev.conll" in card
    assert str(EXAMPLE) not in card


def test_a_base_that_went_on_is_the_mean_of_its_weights_before_and_after(cli, base):
    cli(*QUICK, "--base", base, "--output", "mean")
    cli(*QUICK, "--base", base, "--output", "after", "--keep-earlier", "0")
    before, mean, after = (
        load_file(Path(one, "adapter.safetensors")) for one in (base, "mean", "after")
    )
    assert not same_weights("mean", "after")
    for name in mean:
        assert torch.allclose(mean[name], (before[name] + after[name]) / 2, atol=5e-4), name


def test_scored_sentences_are_left_out_whatever_their_case_and_punctuation(cli, write):
    sentences = read_labelled(TRAIN)
    scored = write("\n".join(f'"{item.text.upper()}"' for item in sentences[:3]), "scored.txt")
    cli(*QUICK, "--exclude", scored, "--output", "base")
    (run,) = runs("base")
    assert run["excluded_sentences"] == 3
    assert run["corpora"][0]["sentences"] == len(sentences) - 3


@pytest.mark.parametrize("family", ["roberta", "distilbert", "albert", "modernbert", "deberta-v2"])
def test_any_kind_of_encoder_gets_a_base(cli, folder_of, family):
    flags = ["--encoder", folder_of(family), "--steps", "2", "--output", "base"]
    assert cli("pretrain", "--train", TRAIN, *flags).code == 0
    weights = load_file("base/adapter.safetensors")
    assert any(item.any() for name, item in weights.items() if ".up." in name)
    assert Tagger.from_base(demos=TRAIN, base="base").evaluate(TRAIN)["f1"] > 0


def test_two_processes_each_take_an_episode(cli, tmp_path):
    on_two_processes(tmp_path, [*QUICK, "--output", "two"])
    cli(*QUICK, "--output", "one")
    assert runs("two")[0]["subwords"] > 1.7 * runs("one")[0]["subwords"]
    assert not same_weights("one", "two")


def test_only_an_unedited_base_is_replaced_and_only_when_asked(cli):
    cli(*QUICK, "--output", "base")
    assert cli(*QUICK, "--output", "base").refused("--overwrite")
    assert cli(*QUICK, "--output", "base", "--overwrite").code == 0
    Path("base/README.md").write_text("Mine")
    assert cli(*QUICK, "--output", "base", "--overwrite").refused("was edited")
    Path("base/notes.txt").write_text("Mine")
    assert cli(*QUICK, "--output", "base", "--overwrite").refused("holds notes.txt")


@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        ("trian: {}", "did you mean 'train'"),
        ("train: {wieght: 2}", "train, wieght"),
        ("train: {names: {PER: []}}", "PER has no names"),
    ],
)
def test_mistakes_in_the_notes_are_refused(cli, write, notes, cause):
    assert cli(*QUICK, "--corpora", write(notes, "notes.yaml"), "--output", "base").refused(cause)
