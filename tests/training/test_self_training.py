from copy import deepcopy

import pytest
import torch

import demoner
from demoner import DemonerError, Span
from demoner.io.labelled import read_labelled
from demoner.settings import resolve
from demoner.training.data import load_data
from demoner.training.job import Job
from demoner.training.stages.self_training import Guess, SelfTraining, least_certain
from tests.helpers import EXAMPLE, TINY, mentions, same_weights, sentence

TRAIN, DEV, TEST = (EXAMPLE / f"{role}.conll" for role in ("train", "dev", "test"))
QUICK = {"train": TRAIN, "encoder": TINY, "learning_rate": 1e-3, "epochs": 10, "rounds": 2}
QUICK["device"] = "cpu"  # Only there do the same steps give the very same weights.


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


def test_each_type_keeps_its_surest_mentions():
    easy = [Guess([Span(0, 1, "EASY")], [chance, 0.99]) for chance in (0.99, 0.97, 0.98)]
    hard = [Guess([Span(0, 2, "HARD")], [0.9, chance, chance]) for chance in (0.5, 0.6, 0.4)]
    assert least_certain(easy + hard) == [set(), {0}, set(), {2}, set(), {0, 1, 2}]


@pytest.mark.parametrize(("rounds", "kept"), [([0.4, 0.3], 0), ([0.8, 0.6], 1), ([0.6, 0.8], 2)])
def test_keep_best_chooses_among_the_rounds_too(monkeypatch, tmp_path, rounds, kept):
    scores, heads = iter([0.5, 0.5, *rounds]), []

    def score(job, tagger, *_):
        heads.append(tagger.network.head.weight.detach().clone())
        return {"f1": next(scores), "sentences": 1}

    monkeypatch.setattr(Job, "score", score)
    tagger = demoner.train(**QUICK | {"epochs": 1}, dev=TEST, unlabeled=DEV, keep="best")
    candidates, final = heads[1:], tagger._model.predictor.network.head.weight
    assert [head.equal(final) for head in candidates] == [number == kept for number in range(3)]


@pytest.mark.parametrize(("average", "counted"), [(0.5, slice(None)), (0.0, slice(-1, None))])
def test_the_weights_before_and_after_each_round_are_averaged(monkeypatch, average, counted):
    seen, train_round = [], SelfTraining._train_round

    def watched(stage, predictor, *rest):
        if not seen:
            seen.append(deepcopy(predictor.network.state_dict()))
        train_round(stage, predictor, *rest)
        seen.append(deepcopy(predictor.network.state_dict()))

    monkeypatch.setattr(SelfTraining, "_train_round", watched)
    tagger = demoner.train(**QUICK | {"epochs": 1}, unlabeled=DEV, average=average)
    assert len({tuple(weights["head.bias"].tolist()) for weights in seen}) == 3
    for name, final in tagger._model.predictor.network.state_dict().items():
        expected = torch.stack([weights[name].float() for weights in seen[counted]]).mean(0)
        torch.testing.assert_close(final.float(), expected)


def test_a_scored_sentence_is_left_out_however_it_is_spelled():
    copies = ["CAFÉ NOIR OPENED.", "cafe\u0301  noir opened .", "Ｃafé Noir opened.", "It rained."]
    settings = resolve(train=TRAIN, test=[sentence("[Café Noir|ORG] opened .")], unlabeled=copies)
    assert [item.text for item in load_data(settings).unlabeled] == ["It rained."]


def test_terms_label_the_raw_text(monkeypatch):
    seen = []
    monkeypatch.setattr(
        SelfTraining, "_train_round", lambda stage, tagger, guessed, *_: seen.extend(guessed)
    )
    demoner.train(
        encoder=TINY, epochs=1, unlabeled=["We eat kiwi."], terms={"kiwi": "MISC"}, rounds=1
    )
    assert ("kiwi", "MISC") in mentions([seen[0].sentence])[0]


@pytest.mark.parametrize("role", ["unlabeled", "weak"])
def test_sentences_that_a_limit_or_filter_leaves_unscored_stay_out_too(role):
    scored = [*read_labelled(DEV), *read_labelled(TEST)]
    limits = {"dev_limit": 1, "test_limit": 1, "paper_filter": True}
    given = {role: [*scored, sentence("[Bo|PER] is new")]}
    data = load_data(resolve(train=TRAIN, dev=DEV, test=TEST, **limits, **given))
    assert [item.text for item in getattr(data, role)] == ["Bo is new"]
