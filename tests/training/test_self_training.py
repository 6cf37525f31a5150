import pytest

import demoner
from demoner import DemonerError, Span
from demoner.corpus.readers import read_labelled
from demoner.corpus.unlabeled import read_unlabeled
from demoner.settings import ReadSettings, resolve
from demoner.training.data import load_data
from demoner.training.self_training import least_certain
from tests.helpers import EXAMPLE, TINY, same_weights

TRAIN, DEV, TEST = (EXAMPLE / f"{role}.conll" for role in ("train", "dev", "test"))
QUICK = {"train": TRAIN, "encoder": TINY, "learning_rate": 1e-3, "epochs": 4, "rounds": 2}


def test_raw_text_changes_the_tagger_and_its_labels_are_never_read(tmp_path, write):
    words = [f"{word}\tO\n" for item in read_labelled(DEV) for word in (*item.words, "")]
    blank = write("".join("\n" if line == "\tO\n" else line for line in words), "blank.conll")
    for name, text in {"without": None, "labelled": DEV, "blank": blank}.items():
        tagger = demoner.train(**QUICK, unlabeled=text, output=tmp_path / name)
    assert same_weights(tmp_path / "labelled", tmp_path / "blank")
    assert not same_weights(tmp_path / "without", tmp_path / "blank")
    assert tagger.evaluate(TRAIN)["f1"] > 0.5


def test_documents_are_split_and_scored_or_repeated_sentences_left_out(write, caplog):
    scored = read_labelled(TEST)[0].text
    text = write(f"It rained in Oslo. Ada stayed in.\n\n{scored}\nAda stayed in.\n")
    settings = resolve(train=TRAIN, test=TEST, test_limit=1, unlabeled=text, format="conll")
    found = [item.text for item in load_data(settings).unlabeled]
    assert found == ["It rained in Oslo.", "Ada stayed in."]
    assert "leaving out 1 unlabeled sentence" in caplog.text


def test_text_with_nothing_new_is_refused(cli, write):
    assert cli("train", "--unlabeled", write("\n \n")).refused("data.txt", "no text")
    assert cli("train", "--unlabeled", "missing.txt").refused("missing.txt", "no such file")
    with pytest.raises(DemonerError, match="every unlabeled sentence is also"):
        demoner.train(train=TRAIN, test=TEST, unlabeled=TEST)


def test_a_long_file_is_sampled_throughout(write, monkeypatch, caplog):
    monkeypatch.setattr("demoner.corpus.unlabeled._MOST", 50)
    path = write("".join(f"This is line number {line}\n" for line in range(1000)))
    lines = [int(item.words[-1]) for item in read_unlabeled(path, ReadSettings())]
    assert len(set(lines)) == 50 and 350 < sum(lines) / 50 < 650
    assert "50 of its 1,000 records" in caplog.text


def test_each_type_keeps_its_surest_mentions():
    easy = [([Span(0, 1, "EASY")], [chance, 0.99]) for chance in (0.99, 0.97, 0.98)]
    hard = [([Span(0, 2, "HARD")], [0.9, chance, chance]) for chance in (0.5, 0.6, 0.4)]
    assert least_certain(easy + hard) == [set(), {0}, set(), {2}, set(), {0, 1, 2}]
