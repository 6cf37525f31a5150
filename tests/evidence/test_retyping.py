import numpy as np
import pytest
import torch
import transformers

import demoner
from demoner import Tagger
from demoner.evidence.base import Batch
from demoner.evidence.retyping import Retyper
from demoner.model.decoding import Transitions, decode
from demoner.model.masked_lm import MaskedLM
from demoner.text.schemes import iobes_tags, spans_from_tags
from tests.helpers import EXAMPLE, TINY, sentence

CPU = torch.device("cpu")
NAMES = {"LOC": "city", "PER": "person"}
TAGS = iobes_tags(list(NAMES))
FREE = Transitions(np.zeros(len(TAGS)), np.zeros((len(TAGS), len(TAGS))), np.zeros(len(TAGS)))
TEXTS = ["Marie Curie left Warsaw for Paris.", "Nokia is in Finland.", "Zorn met Qux Labs."]


@pytest.fixture(scope="module")
def retyper():
    shown = [sentence("[Ada|PER] left [Paris|LOC] ."), sentence("[Rome|LOC] saw [Bob|PER] .")]
    return Retyper.fitted(MaskedLM("bert-base-cased", CPU), shown, NAMES)


def scores(*words):
    return np.array([[word.get(tag, -20.0) for tag in TAGS] for word in words])


def test_an_answer_is_the_state_behind_the_librarys_own_scores():
    long = sentence("a b c d e f g [New York|LOC] h i j k l m")
    short = sentence("[Ada|PER]")
    model = MaskedLM(TINY, CPU)
    found = model.answers([(long, long.spans[0]), (short, short.spans[0])])
    tokenizer = transformers.AutoTokenizer.from_pretrained(TINY)
    own = transformers.AutoModelForMaskedLM.from_pretrained(TINY).eval()
    city = tokenizer.convert_tokens_to_ids("city")
    questions = ["c d e f g New York h i j k l. New York is a [MASK].", "Ada. Ada is a [MASK]."]
    for answer, question in zip(found, questions, strict=True):
        logits = own(**tokenizer(question, return_tensors="pt")).logits[0, -3]
        expected = (logits - own.get_output_embeddings().bias)[city].item()
        assert answer @ model.word_vector("city") == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("lead", "label"), [(1, "LOC"), (6, "PER")])
def test_only_an_unsure_type_is_corrected_and_the_span_stays_as_likely(retyper, lead, label):
    given = scores({"O": 5}, {"B-PER": lead, "B-LOC": 0}, {"E-PER": lead, "E-LOC": 0})
    (changed,) = retyper.weigh(Batch([sentence("In Los Angeles")], [0], TAGS, FREE), [given])
    (span,) = spans_from_tags(TAGS[tag] for tag in decode([changed], FREE)[0].tags)
    assert (span.start, span.end, span.label) == (1, 3, label)
    assert changed.max(1) == pytest.approx(given.max(1))


def test_a_type_with_no_mention_is_known_by_its_name(retyper):
    alone = Retyper.fitted(retyper.model, [sentence("[Ada|PER] left .")], NAMES)
    given = scores({"O": 5}, {"S-PER": 1, "S-LOC": 0})
    (changed,) = alone.weigh(Batch([sentence("In Chicago")], [0], TAGS, FREE), [given])
    assert TAGS[changed[1].argmax()] == "S-LOC"


def test_a_retyping_model_is_saved_whole_teaches_and_is_not_exported(cli, tmp_path):
    given = {"encoder": TINY, "epochs": 1, "train": EXAMPLE / "train.conll", "folds": 2}
    trained = demoner.train(**given, retype=True, label_words={"LOC": "city"}, output="model")
    Tagger.from_pretrained("model").save_pretrained("again")
    long = [["Ada"] * 600, ["x" * 90] * 30]
    assert Tagger.from_pretrained("again").predict(TEXTS + long) == trained.predict(TEXTS + long)
    assert trained._model.settings["strategy"] == "none"
    assert trained.predict(TEXTS) != demoner.train(**given).predict(TEXTS)
    assert cli("export", "--model", "model", "--output", "export").refused("demoner distill")
    text = ["--unlabeled", EXAMPLE / "dev.conll", "--encoder", TINY, "--epochs", 1]
    assert cli("distill", "--model", "model", *text, "--output", "student").code == 0
    assert cli("export", "--model", "student", "--output", "export").code == 0


def test_an_encoder_with_no_head_is_refused_before_training(cli, folder_of):
    done = cli("train", "--encoder", folder_of("bert"), "--retype")
    assert done.refused("masked-word head") and "training on" not in done.err
