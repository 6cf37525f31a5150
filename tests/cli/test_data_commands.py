import subprocess
import sys

import pytest

from tests.helpers import EXAMPLE, TINY, json_lines

TRAIN = EXAMPLE / "train.conll"
ADA = "Ada\tB-PER\njoined\tO\nAcme\tB-ORG\n.\tO\n\n"


def test_convert_there_and_back(cli, write):
    lines = cli("convert", write(ADA)).out
    assert json_lines(lines) == [
        {
            "text": "Ada joined Acme .",
            "entities": [
                {"start": 0, "end": 3, "text": "Ada", "label": "PER"},
                {"start": 11, "end": 15, "text": "Acme", "label": "ORG"},
            ],
            "words": [[0, 3], [4, 10], [11, 15], [16, 17]],
        }
    ]
    assert cli("convert", write(lines), "--to", "conll").out == ADA


def test_sample_is_seeded_and_says_when_it_cannot_cover(cli):
    first, again, other = (
        cli("sample", TRAIN, "--sentences", 12, "--seed", s).out for s in (1, 1, 2)
    )
    assert first == again != other and len(json_lines(first)) == 12
    assert cli("sample", TRAIN, "--sentences", 1).refused("cannot cover", "at least")


@pytest.mark.parametrize(
    ("flags", "line"),
    [
        ([], "Ada joined Acme . Ada is person . [SEP] Ada joined Acme . Acme is organization ."),
        (
            ["--recipe", "paper", "--template", "lexical"],
            "PER joined Acme . [SEP] Ada joined ORG .",
        ),
        (
            ["--template", "no-context", "--label-words", "PER=she,ORG=it"],
            "Ada is she . [SEP] Acme is it .",
        ),
        (
            ["--recipe", "paper", "--template", "no-context", "--label-tokens", "vocabulary"],
            "Ada is [UNK] . [SEP] Acme is [UNK] .",
        ),
        (["--strategy", "none"], ""),
    ],
)
def test_demos_shows_what_the_encoder_reads(cli, write, flags, line):
    assert cli("demos", "--train", write(ADA), "--encoder", TINY, *flags).out == line + "\n"


def test_demos_of_a_model_are_those_of_its_training(cli, popular_model):
    trained_with = cli("demos", "--train", TRAIN, "--encoder", TINY).out
    assert (
        "is person" in trained_with and cli("demos", "--model", popular_model).out == trained_with
    )


def test_noise_is_as_long_as_the_popular_demonstration(cli, write):
    flags = [
        "--train",
        write(ADA),
        "--encoder",
        TINY,
        "--template",
        "no-context",
        "--strategy",
        "noise",
    ]
    parts = cli("demos", *flags).out.split(" [SEP] ")
    assert [len(part.split()) for part in parts] == [4, 5]  # "Acme" is two subwords.


def test_check_finds_each_fault(cli, write):
    test = write(ADA + "Ada\tB-ORG\nsells\tO\n[red]\x1b\tB-[b]DRUG\n", "test")
    out = cli("check", "--train", write(ADA, "train"), "--test", test).out
    assert "Types missing from training: [b]DRUG" in out
    assert "Test sentences that also occur in training: 1" in out
    assert "Mentions labelled two ways: 1" in out and "test, line 6" in out
    assert "\x1b" not in out


def test_help_and_data_commands_import_no_torch():
    program = f"""
import contextlib, sys
from demoner.cli import main
path = {str(TRAIN)!r}
assert main(["convert", path]) == main(["sample", path, "--sentences", "20"]) == 0
assert main(["check", "--train", path]) == main(["lsp", "--train", path]) == 0
assert main(["icl", "--train", path, "--test", path, "--print-prompt"]) == 0
with contextlib.suppress(SystemExit):
    main(["train", "--help"])
sys.exit("torch" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).returncode == 0


def test_all_of_a_long_raw_text_is_excluded(cli, write, monkeypatch):
    monkeypatch.setattr("demoner.io.unlabeled._MOST", 3)
    seen = "".join(f"They saw {name} there.\n" for name in ("Ada", "Bo", "Cy", "Di", "Ed", "Flo"))
    for line in seen.splitlines():
        flags = ["--sentences", 1, "--exclude", write(seen, "seen.txt")]
        assert cli("sample", write(line, "new.txt"), *flags).refused("from 0 different")
