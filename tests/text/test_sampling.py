import random

import pytest

from demoner import DemonerError, Sentence
from demoner.text.sampling import covering_sample, fixed_sample, hold_out, passes_paper_filter
from demoner.text.schemes import tags_from_spans
from demoner.text.sentence import labels_of
from tests.helpers import random_spans, sentence

RARE = [sentence("[a b c|A] x [d|B]"), sentence("[a|A] x [d e|B]")]
CORPUS = [sentence(f"[w{number}|A] x") for number in range(30)] + RARE


def test_a_sample_covers_every_tag_and_follows_its_seed():
    samples = [covering_sample(CORPUS, 5, seed) for seed in range(5)]
    assert all(len(set(sample)) == 5 and set(RARE) <= set(sample) for sample in samples)
    assert samples[0] == covering_sample(CORPUS, 5, 0) != samples[1]


def test_the_smallest_cover_is_found_and_a_smaller_one_refused():
    corpus = [sentence(f"[w|{label}] x") for label in "ABCDEF" * 5]
    corpus += [sentence("[a|A] [b|B] [c|C] x"), sentence("[d|D] [e|E] [f|F] x")]
    assert all(covering_sample(corpus, 2, seed) == corpus[-2:] for seed in range(5))
    with pytest.raises(DemonerError, match="at least 2"):
        covering_sample(corpus, 1, 0)


def test_holding_out_leaves_every_type_in_training():
    for seed in range(20):
        held = hold_out(CORPUS, 31, seed)
        rest = [item for index, item in enumerate(CORPUS) if index not in held]
        assert len(held) >= 30 and set(labels_of(rest)) == {"A", "B"}


def test_the_papers_filter():
    texts = ["no entity", "[Ada|PER]", "[Ada King|PER]", "[Ada|PER] left"]
    assert [passes_paper_filter(sentence(text)) for text in texts] == [False, False, True, True]


def test_the_fixed_sample_never_changes():
    assert fixed_sample(range(100), 4) == [5, 49, 53, 97]


def test_a_corpus_with_many_types_is_covered_or_refused_without_an_exact_search(monkeypatch):
    monkeypatch.setattr("scipy.optimize.milp", lambda *_, **__: pytest.fail("this takes minutes"))
    generator, labels = random.Random(0), [f"T{number}" for number in range(66)]
    corpus = [
        Sentence.from_words("abcdefghijkl", random_spans(generator, 12, labels))
        for _ in range(3000)
    ]
    with pytest.raises(DemonerError, match=r"found no 25 sentences .* at least \d+") as refusal:
        covering_sample(corpus, 25, 0)
    drawn = covering_sample(corpus, size := int(str(refusal.value).split()[-1]), 0)
    assert len(drawn) == size < 75
    assert len({tag for item in drawn for tag in tags_from_spans(item.spans, 12)}) == 1 + 4 * 66
