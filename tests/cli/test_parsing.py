"""What holds for every command: repeated flags, and errors in one line."""

import argparse

import pytest

from demoner import cli as program
from demoner.cli.flags import parsing
from tests.helpers import EXAMPLE, FIXTURES

MODEL = FIXTURES / "models" / "export-v1"
TRAIN = EXAMPLE / "train.conll"


def test_no_flag_of_any_command_keeps_only_its_last_value():
    (commands,) = program._parser()._subparsers._group_actions
    careful = (
        parsing.OneValue,
        parsing.OnOrOff,
        parsing.AddFile,
        parsing.AddNames,
        parsing.AddPairs,
        parsing.AddAssignment,
        argparse._AppendAction,
        argparse._StoreTrueAction,
        argparse._HelpAction,
    )
    for name, command in commands.choices.items():
        assert [flag.dest for flag in command._actions if not isinstance(flag, careful)] == [], name


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("predict --model a --model b --text x", ["--model", "both a and b"]),
        ("predict --model a --text x --text y", ["--text", "both x and y"]),
        ("predict --model a x --to jsonl --to csv", ["--to", "both jsonl and csv"]),
        ("train --epochs 1 --epochs 2", ["--epochs", "both 1 and 2"]),
        ("train --config a --config b", ["--config"]),
        ("train --overwrite --no-overwrite", ["--overwrite", "one or the other"]),
        ("convert x --label-map A=B --label-map C=D,A=E", ["A is given twice"]),
        ("experiment x --set top-k=1 --set top_k=2", ["top_k is given twice"]),
        ("evaluate --test x --model a --model a", ["--model a is given twice"]),
    ],
)
def test_a_repeated_flag_that_cannot_be_used_is_refused(cli, arguments, words):
    assert cli(*arguments.split()).refused(*words)


def test_repeated_lists_add_up_and_an_equal_value_is_no_conflict(cli):
    flags = ["--types", "PER,LOC", "--types", "ORG", "--text", "x", "--text", "x"]
    assert "- PER\n- LOC\n- ORG\n" in cli("icl", "--print-prompt", *flags).out


@pytest.mark.parametrize(
    "command",
    [
        ["predict", "--model", MODEL, "--text", "x"],
        ["sample", TRAIN, "--sentences", 5, "--exclude", TRAIN],
        ["evaluate", "--model", MODEL, "--test", TRAIN],
        ["convert", TRAIN],
        ["check", "--train", TRAIN],
        ["lsp", "--train", TRAIN],
        ["demos"],
        ["icl", "--types", "PER", "--text", "x"],
        ["label", TRAIN, "--output", "labels.jsonl"],
    ],
    ids=lambda command: command[0],
)
def test_a_language_by_its_name_is_refused(cli, command):
    assert cli(*command, "--language", "german").refused("german", "such as de")


class OutOfMemoryError(RuntimeError):
    """Named as torch's."""


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (KeyError("x"), "unexpected KeyError"),
        (MemoryError(), "out of memory"),
        (OutOfMemoryError("CUDA out of memory.\nMore."), "--device cpu"),
    ],
)
def test_any_other_failure_is_one_line(cli, monkeypatch, error, cause):
    def fail(_):
        raise error

    monkeypatch.setattr("demoner.cli.convert.run", fail)
    monkeypatch.delenv("DEMONER_TRACEBACK", raising=False)
    done = cli("convert", TRAIN)
    assert done.code == 1 and cause in done.err and done.err.count("\n") == 1
    monkeypatch.setenv("DEMONER_TRACEBACK", "1")
    with pytest.raises(type(error)):
        cli("convert", TRAIN)
