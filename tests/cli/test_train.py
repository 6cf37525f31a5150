import json
import re
import subprocess
import sys

import pytest
import sentencepiece
import transformers

import demoner
from demoner.io.labelled import read_labelled
from demoner.settings import Settings
from tests.helpers import EXAMPLE, TINY, same_weights

TRAIN = EXAMPLE / "train.conll"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--train", "absent.conll"], "absent.conll: no such file"),
        (["--train", "empty"], "empty: the file is empty"),
        (["--train", "plain"], "no entities"),
        (["--train", "untagged"], "untagged, line 2"),
        (["--test", TRAIN], "need --train"),
        (["--strategy", "populr"], "did you mean 'popular'"),
        (["--template", "nope"], "unknown template"),
        (["--strategy", "absent_module:f"], "cannot load the strategy"),
        (["--strategy", "sbert", "--template", "no-context"], "retrieves a sentence"),
        (["--strategy", "search", "--search", "exhaustive", "--top-k", 5], "625 combinations"),
        (["--encoder", "./no such model"], "cannot load the encoder"),
        (["--epochs", "many"], "epochs cannot be 'many'"),
        (["--language", "german"], "such as de for German"),
        (["--folds", 26], "26 folds"),
        (["--output", "plain/model"], "cannot write"),
        (["--output", "plain", "--overwrite"], "it is a file"),
        (["--output", ".", "--overwrite"], "working folder"),
        (["--epoch", 3], "unrecognized arguments"),
    ],
    ids=str,
)
def test_a_mistake_exits_with_2_before_any_training(cli, write, tmp_path, arguments, cause):
    write("", "empty"), write("a O\nb O\n", "plain"), write("a B-X\nb\nc O\n", "untagged")
    outcome = cli("train", *arguments)
    assert outcome.refused(cause), outcome.err
    assert outcome.out == "" and "training on" not in outcome.err
    assert len(list(tmp_path.iterdir())) == 3


def test_a_type_seen_only_in_test_is_warned_of_and_missed(cli, write, tmp_path):
    test = write("Ada B-per\ntook O\naspirin B-DRUG\n")
    outcome = cli("train", "--train", TRAIN, "--test", test, "--encoder", TINY, "--epochs", 1)
    assert outcome.code == 0 and "DRUG is in the test data but not in training" in outcome.err
    (folder,) = (tmp_path / "runs").iterdir()
    metrics = json.loads((folder / "metrics.json").read_text())
    assert metrics["dev"] is None and folder.name in outcome.out
    assert metrics["test"]["per_type"]["DRUG"] == {
        "precision": 0,
        "recall": 0,
        "f1": 0,
        "support": 1,
    }
    assert metrics["test"]["per_type"]["PER"]["support"] == 1


def test_another_run_is_replaced_only_when_asked(cli):
    command = ["train", "--encoder", TINY, "--epochs", 1, "--output", "model"]
    assert cli(*command).code == 0
    assert cli(*command).refused("--overwrite")
    assert cli(*command, "--overwrite").code == 0


def test_own_functions_are_named_by_module(cli, write, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    write("def shout(demo, names):\n    return names[demo.spans[0].label].upper()\n", "my_ideas.py")
    flags = ["--encoder", TINY, "--epochs", 1, "--template", "my_ideas:shout", "--output", "model"]
    assert cli("train", *flags).code == 0
    assert cli("demos", "--model", "model").out.startswith("PERSON [SEP] LOCATION")


@pytest.mark.parametrize("recipe", ["fast", "paper"])
@pytest.mark.parametrize("strategy", ["kshot", "lsp"])
def test_support_sets_train_from_a_source_model(cli, model, strategy, recipe):
    flags = ["--train", TRAIN, "--strategy", strategy, "--recipe", recipe]
    assert cli("train", *flags, "--source", model, "--epochs", 1, "--output", "new").code == 0
    assert cli("demos", "--model", "new").out == cli("demos", *flags, "--encoder", TINY).out != "\n"


def test_repeated_data_adds_up_as_flags_in_yaml_and_in_python(cli, write, tmp_path):
    first, second = write("Ada B-PER\nleft O\n", "a"), write("Bo B-per\nOslo B-GPE\n", "b")
    config = write("train: [a, b]\nlabel_map: GPE=LOC", "config.yaml")
    quick = ["--encoder", TINY, "--epochs", 1, "--device", "cpu"]
    maps = ["--label-map", "GPE=LOC", "--label-map", "DATE=O"]
    done = cli("train", *quick, "--train", first, "--train", second, *maps, "--output", "flags")
    assert "2 sentences with 2 types" in done.err
    assert cli("train", *quick, "--config", config, "--output", "yaml").code == 0
    assert same_weights(tmp_path / "flags", tmp_path / "yaml")
    assert demoner.train(train=["a", second], encoder=TINY, epochs=1).labels == ["PER", "GPE"]
    assert cli("train", "--train", first, "--train", "absent").refused("absent: no such file")


WITHOUT = "import sys; sys.modules['sentencepiece'] = None; import demoner.__main__"


def test_a_sentencepiece_tokenizer_works_or_names_what_it_needs(cli, tmp_path):
    encoder, texts = tmp_path / "deberta", [item.text for item in read_labelled(TRAIN)]
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.DebertaV2Config(vocab_size=300, intermediate_size=16, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(encoder)
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_prefix=encoder / "spm", vocab_size=150, minloglevel=2
    )
    flags = ["train", "--encoder", "deberta", "--epochs", "1"]
    assert cli(*flags).code == 0
    done = subprocess.run([sys.executable, "-c", WITHOUT, *flags], capture_output=True, text=True)
    assert done.returncode == 2 and "sentencepiece and protobuf" in done.stderr, done.stderr


def test_the_help_starts_with_what_a_newcomer_needs_and_has_every_setting(cli, capsys):
    with pytest.raises(SystemExit):
        cli("train", "--help")
    page = capsys.readouterr().out
    flags = re.findall(r"(?m)^  --([\w-]+)", page)
    assert flags[:3] == ["config", "train", "dev"] and page.index("--output") < page.index(
        "Learning"
    )
    assert sorted(flags[1:]) == sorted(name.replace("_", "-") for name in Settings.model_fields)
