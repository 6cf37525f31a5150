import random
from collections import Counter

import pytest
from seqeval.metrics import classification_report

from demoner import Entity, Sentence
from demoner.evaluation.intervals import f1_difference_interval, f1_interval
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


def overlapping_entities(generator):
    starts = [generator.randrange(4) for _ in range(generator.randrange(6))]
    return [Entity(at, at + generator.randint(1, 2), "", generator.choice("AB")) for at in starts]


def test_overlapping_spans_are_each_counted_once_in_any_order():
    generator = random.Random(0)
    gold, found = ([overlapping_entities(generator) for _ in range(200)] for _ in range(2))
    true, guessed = ({(i, e) for i, row in enumerate(side) for e in row} for side in (gold, found))
    right = true & guessed
    scores = score(gold, found)
    assert scores["precision"] == len(right) / len(guessed)
    assert scores["recall"] == len(right) / len(true)
    assert score(gold, [row[::-1] for row in found]) == scores
    low, high = f1_interval(gold, found, None)
    assert low < scores["f1"] < high

    counts = confusion(gold, found)
    assert counts["A", "A"] + counts["B", "B"] == len(right)
    assert sum(count for (label, _), count in counts.items() if label) == len(true)
    told = [(i, one) for i in range(200) for one in mistakes(gold[i], found[i])]
    assert Counter((i, e) for i, one in told for e in one.gold) == Counter(true - right)
    assert Counter((i, e) for i, one in told for e in one.predicted) == Counter(guessed - right)


def test_a_paired_interval_sees_a_gain_that_two_single_ones_hide():
    gold = [sentence("[a|X]").entities] * 100
    worse, better = gold[:50] + [[]] * 50, gold[:58] + [[]] * 42
    assert f1_interval(gold, better, None)[0] < f1_interval(gold, worse, None)[1]
    assert f1_difference_interval(gold, better, worse)[0] > 0
    assert f1_difference_interval(gold, worse, worse) == [0, 0]
