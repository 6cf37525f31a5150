import itertools
import random
from typing import get_args

import pytest
from seqeval.metrics.sequence_labeling import get_entities

from demoner.text.schemes import Scheme, iobes_tags, may_follow, spans_from_tags, tags_from_spans
from tests.helpers import random_spans, sentence


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [
        ("iob1", "I-A I-A I-A B-A O I-B"),
        ("iob2", "B-A I-A I-A B-A O B-B"),
        ("iobes", "B-A I-A E-A S-A O S-B"),
        ("bilou", "B-A I-A L-A U-A O U-B"),
        ("bmes", "B-A M-A E-A S-A O S-B"),
    ],
)
def test_one_sentence_through_every_scheme(scheme, tags):
    spans = list(sentence("[a b c|A] [d|A] e [f|B]").spans)
    assert tags_from_spans(spans, 6, scheme) == tags.split()
    assert spans_from_tags(tags.split()) == spans


@pytest.mark.parametrize("scheme", get_args(Scheme))
def test_random_spans_survive_a_round_trip(scheme):
    generator = random.Random(0)
    for _ in range(300):
        length = generator.randint(1, 12)
        spans = random_spans(generator, length, ["A", "B-x", "a b/c"])
        assert spans_from_tags(tags_from_spans(spans, length, scheme)) == spans


def test_any_tag_sequence_is_read_as_seqeval_reads_it():
    for tags in itertools.product(iobes_tags(["A", "Z"]), repeat=3):
        spans = [(span.label, span.start, span.end - 1) for span in spans_from_tags(tags)]
        assert spans == get_entities(list(tags))


def test_legal_steps_allow_exactly_the_sequences_that_spans_give():
    for tags in itertools.product(iobes_tags(["A", "Z"]), repeat=3):
        is_legal = all(itertools.starmap(may_follow, itertools.pairwise(["O", *tags, "O"])))
        assert is_legal == (tags_from_spans(spans_from_tags(tags), 3) == list(tags))
