"""The base in the package, with the real bert-base-cased."""

import demoner
from demoner import Tagger
from demoner.base.card import base_card
from demoner.base.description import SHIPPED, read_description
from tests.helpers import EXAMPLE

TRAIN, TEST = EXAMPLE / "train.conll", EXAMPLE / "test.conll"


def test_it_is_small_and_its_card_credits_every_corpus():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 8_000_000
    description = read_description(SHIPPED)
    assert (SHIPPED / "README.md").read_text("utf-8") == base_card(description)
    assert all(one.credit and one.licence for run in description.runs for one in run.corpora)


def test_it_tags_from_names_alone():
    text = "Ada Okafor told the High Court in Lagos that she had taken ibuprofen."
    (found,) = Tagger.from_base(["person", "drug", "court", "city"]).predict([text])
    assert [(entity.text, entity.label) for entity in found] == [
        ("Ada Okafor", "person"),
        ("High Court", "court"),
        ("Lagos", "city"),
        ("ibuprofen", "drug"),
    ]


def test_the_default_training_starts_from_it_and_keeps_its_accuracy():
    tagger = demoner.train(train=TRAIN, test=TEST)
    assert tagger._model.settings["base"] == "auto"
    assert tagger.metrics["test"]["f1"] > 0.85
