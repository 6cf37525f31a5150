import random

import pytest
from seqeval.metrics import classification_report

from demoner import Sentence
from demoner.evaluation.mistakes import confusion, mistakes
from demoner.evaluation.scores import score
from demoner.text.schemes import tags_from_spans
from tests.helpers import random_spans, sentence


def test_scores_equal_seqevals_on_whole_tag_sequences():
    generator = random.Random(0)
    gold, found = ([random_spans(generator, 6, ["A", "B"]) for _ in range(200)] for _ in range(2))
    tags = ([tags_from_spans(spans, 6, "iob2") for spans in side] for side in (gold, found))
    report = classification_report(*tags, output_dict=True)
    ours = score(
        *([Sentence.from_words("abcdef", s).entities for s in side] for side in (gold, found))
    )
    for name, scores in {**ours["per_type"], "micro avg": ours}.items():
        theirs = [report[name][key] for key in ("precision", "recall", "f1-score")]
        assert [scores[key] for key in ("precision", "recall", "f1")] == pytest.approx(theirs)
    assert ours["per_type"]["A"]["support"] == report["A"]["support"]


def test_odd_type_names_and_no_entities():
    entities = sentence("[a|_] [b|x-y z]").entities
    assert score([entities], [entities[:1]])["per_type"]["_"]["f1"] == 1
    assert score([[]], [[]])["f1"] == 0


def test_mistakes_are_told_apart():
    gold = sentence("[a|X] b [c|X] [d e|X] [f|X]").entities
    found = sentence("a [b|X] [c|Y] [d|X] e [f|X]").entities
    kinds = [mistake.kind for mistake in mistakes(gold, found)]
    assert kinds == ["missed", "spurious", "wrong type", "wrong boundary"]
    assert confusion([gold], [found]) == {
        ("X", "X"): 1,
        ("X", "Y"): 1,
        ("X", None): 2,
        (None, "X"): 2,
    }
